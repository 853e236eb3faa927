; Three towers become two, of five and four.
(define (problem shuffle-9)
  (:domain blocks)
  (:objects a b c d e f g h i - block)
  (:init
    (hand-empty)
    (on-table a) (on b a) (on c b) (on d c) (clear d)
    (on-table e) (on f e) (on g f) (clear g)
    (on-table h) (on i h) (clear i))
  (:goal (and
    (on g a) (on c g) (on i c) (on f i)
    (on d h) (on e d) (on b e))))
