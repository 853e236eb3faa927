; Twelve blocks lie on the table. Build one tower, with a at the bottom.
(define (problem tower-12)
  (:domain blocks)
  (:objects a b c d e f g h i j k l - block)
  (:init
    (hand-empty)
    (on-table a) (on-table b) (on-table c) (on-table d) (on-table e) (on-table f)
    (clear a) (clear b) (clear c) (clear d) (clear e) (clear f)
    (on-table g) (on-table h) (on-table i) (on-table j) (on-table k) (on-table l)
    (clear g) (clear h) (clear i) (clear j) (clear k) (clear l))
  (:goal (and
    (on b a) (on c b) (on d c) (on e d) (on f e) (on g f)
    (on h g) (on i h) (on j i) (on k j) (on l k))))
