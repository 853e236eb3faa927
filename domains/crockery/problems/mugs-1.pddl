(define (problem mugs-1)
  (:domain crockery)
  (:objects red-mug - mug hook - hook)
  (:init
    (hand-empty) (on-table red-mug) (free hook))
  (:goal (and
    (hangs red-mug hook))))
