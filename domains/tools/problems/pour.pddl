(define (problem pour)
  (:domain tools)
  (:objects cup - cup b1 b2 b3 - bead bin - bin)
  (:init
    (hand-empty) (on-table cup) (in b1 cup) (in b2 cup) (in b3 cup))
  (:goal (and
    (in b1 bin) (in b2 bin) (in b3 bin) (on-table cup))))
