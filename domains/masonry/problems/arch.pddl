(define (problem arch)
  (:domain masonry)
  (:objects b1 b2 b3 b4 b5 - brick lintel - lintel f1 f2 - footing)
  (:init
    (hand-empty) (on-table b1) (on-table b2) (on-table b3) (on-table b4) (on-table b5) (on-table lintel)
    (free f1) (free f2))
  (:goal (and
    (founded b1 f1) (founded b2 f2) (on b3 b1) (on b4 b2) (spans lintel b3 b4) (on b5 lintel))))
