; Three blocks lie on the table. Build one tower, with a at the bottom.
(define (problem tower-3)
  (:domain blocks)
  (:objects a b c - block)
  (:init
    (hand-empty)
    (on-table a) (on-table b) (on-table c)
    (clear a) (clear b) (clear c))
  (:goal (and
    (on b a) (on c b))))
