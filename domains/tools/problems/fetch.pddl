(define (problem fetch)
  (:domain tools)
  (:objects rake - rake cube - cube mat - mat)
  (:init
    (hand-empty) (on-table rake) (on-table cube) (far cube))
  (:goal (and
    (on cube mat) (hand-empty))))
