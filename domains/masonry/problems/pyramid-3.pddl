(define (problem pyramid-3)
  (:domain masonry)
  (:objects b1 b2 b3 - brick f1 f2 - footing)
  (:init
    (hand-empty) (on-table b1) (on-table b2) (on-table b3) (free f1) (free f2))
  (:goal (and
    (founded b1 f1) (founded b2 f2) (spans b3 b1 b2))))
