(define (problem case-4) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (container place))
  (:goal (in thing place)))
