(define (problem case-3) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (surface place))
  (:goal (on thing place)))
