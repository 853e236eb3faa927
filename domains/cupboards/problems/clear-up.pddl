; Two cups go into the cupboard, and the salt into a drawer.
(define (problem clear-up)
  (:domain cupboards)
  (:objects cup mug salt - dish dining-table - surface cupboard drawer - storage)
  (:init (hand-empty) (closed cupboard) (closed drawer)
         (on cup dining-table) (on mug dining-table) (on salt dining-table))
  (:goal (and (closed cupboard) (closed drawer) (in cup cupboard) (in mug cupboard) (in salt drawer))))
