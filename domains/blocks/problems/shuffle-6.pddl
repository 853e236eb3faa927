; Two towers of three become two others.
(define (problem shuffle-6)
  (:domain blocks)
  (:objects a b c d e f - block)
  (:init
    (hand-empty)
    (on-table a) (on b a) (on c b) (clear c)
    (on-table d) (on e d) (on f e) (clear f))
  (:goal (and
    (on e a) (on c e)
    (on b d) (on f b))))
