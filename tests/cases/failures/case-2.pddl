(define (problem case-2) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (surface place))
  (:goal (on thing place)))
