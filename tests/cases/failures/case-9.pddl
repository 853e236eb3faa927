(define (problem case-9) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (surface place))
  (:goal (on thing place)))
