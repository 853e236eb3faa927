; One thing goes from a desk to a counter.
(define (problem fetch)
  (:domain errands)
  (:objects can - thing desk counter - surface)
  (:init (hand-empty) (on can desk))
  (:goal (on can counter)))
