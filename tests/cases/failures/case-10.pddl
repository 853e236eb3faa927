(define (problem case-10) (:domain chores)
  (:objects thing place)
  (:init (lying thing))
  (:goal (in thing place)))
