(define (problem swap)
  (:domain pantry)
  (:objects tea butter - item upper lower - storage)
  (:init
    (hand-empty) (in tea upper) (in butter lower) (closed upper) (closed lower))
  (:goal (and
    (in tea lower) (in butter upper) (closed upper) (closed lower))))
