; Six blocks lie on the table. Build one tower, with a at the bottom.
(define (problem tower-6)
  (:domain blocks)
  (:objects a b c d e f - block)
  (:init
    (hand-empty)
    (on-table a) (on-table b) (on-table c) (on-table d) (on-table e) (on-table f)
    (clear a) (clear b) (clear c) (clear d) (clear e) (clear f))
  (:goal (and
    (on b a) (on c b) (on d c) (on e d) (on f e))))
