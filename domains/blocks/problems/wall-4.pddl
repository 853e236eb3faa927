; Two blocks lie on each side of a wall. Build one tower.
(define (problem wall-4)
  (:domain blocks)
  (:objects a b c d - block)
  (:init
    (hand-empty)
    (on-table a) (on-table b) (on-table c) (on-table d)
    (clear a) (clear b) (clear c) (clear d))
  (:goal (and
    (on b a) (on c b) (on d c))))
