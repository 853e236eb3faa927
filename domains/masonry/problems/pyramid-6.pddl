(define (problem pyramid-6)
  (:domain masonry)
  (:objects b1 b2 b3 b4 b5 b6 - brick f1 f2 f3 - footing)
  (:init
    (hand-empty) (on-table b1) (on-table b2) (on-table b3) (on-table b4) (on-table b5) (on-table b6)
    (free f1) (free f2) (free f3))
  (:goal (and
    (founded b1 f1) (founded b2 f2) (founded b3 f3) (spans b4 b1 b2) (spans b5 b2 b3) (spans b6 b4 b5))))
