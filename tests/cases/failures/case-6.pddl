(define (problem case-6) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (surface place))
  (:goal (on thing place)))
