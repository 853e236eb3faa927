; A cup goes behind a door.
(define (problem one-cup)
  (:domain cupboards)
  (:objects cup - dish dining-table - surface cupboard - storage)
  (:init (hand-empty) (closed cupboard)
         (on cup dining-table))
  (:goal (and (closed cupboard) (in cup cupboard))))
