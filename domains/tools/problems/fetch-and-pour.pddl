(define (problem fetch-and-pour)
  (:domain tools)
  (:objects rake - rake cube - cube mat - mat cup - cup b1 b2 b3 - bead bin - bin)
  (:init
    (hand-empty) (on-table rake) (on-table cube) (on-table cup) (far cube) (in b1 cup) (in b2 cup)
    (in b3 cup))
  (:goal (and
    (in cube bin) (in b1 bin) (in b2 bin) (in b3 bin) (on-table cup) (on-table rake))))
