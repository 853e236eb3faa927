(define (problem case-5) (:domain chores)
  (:objects thing place)
  (:init (lying thing) (surface place))
  (:goal (on thing place)))
