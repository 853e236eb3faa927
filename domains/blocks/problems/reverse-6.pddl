; Turn a tower of six upside down.
(define (problem reverse-6)
  (:domain blocks)
  (:objects a b c d e f - block)
  (:init
    (hand-empty)
    (on-table a) (on b a) (on c b) (on d c) (on e d) (on f e) (clear f))
  (:goal (and
    (on e f) (on d e) (on c d) (on b c) (on a b))))
