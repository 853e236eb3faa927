(define (problem bridge)
  (:domain masonry)
  (:objects b1 b2 - brick deck - lintel f1 f2 - footing)
  (:init
    (hand-empty) (on-table b1) (on-table b2) (on-table deck) (free f1) (free f2))
  (:goal (and
    (founded b1 f1) (founded b2 f2) (spans deck b1 b2))))
