; Four blocks lie on the table. Build one tower, with a at the bottom.
(define (problem tower-4)
  (:domain blocks)
  (:objects a b c d - block)
  (:init
    (hand-empty)
    (on-table a) (on-table b) (on-table c) (on-table d)
    (clear a) (clear b) (clear c) (clear d))
  (:goal (and
    (on b a) (on c b) (on d c))))
