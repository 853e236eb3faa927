(define (problem groceries)
  (:domain pantry)
  (:objects tea butter beans - item upper lower larder - storage)
  (:init
    (hand-empty) (on-table tea) (on-table butter) (on-table beans) (closed upper) (closed lower)
    (closed larder))
  (:goal (and
    (in tea upper) (in butter lower) (in beans larder) (closed upper) (closed lower) (closed larder))))
