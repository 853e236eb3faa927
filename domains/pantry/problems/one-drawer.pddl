(define (problem one-drawer)
  (:domain pantry)
  (:objects tea - item upper lower - storage)
  (:init
    (hand-empty) (on-table tea) (closed upper) (closed lower))
  (:goal (and
    (in tea upper) (closed upper) (closed lower))))
