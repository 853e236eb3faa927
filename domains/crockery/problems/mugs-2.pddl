(define (problem mugs-2)
  (:domain crockery)
  (:objects red-mug blue-mug - mug left-hook right-hook - hook)
  (:init
    (hand-empty) (on-table red-mug) (on-table blue-mug) (free left-hook) (free right-hook))
  (:goal (and
    (hangs red-mug left-hook) (hangs blue-mug right-hook))))
