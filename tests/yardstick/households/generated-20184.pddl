(define (problem job) (:domain workshop) (:objects bin cupboard bowl slippery0 slim1 heavy2 slim3)
  (:init (idle) (vessel bin) (cabinet cupboard) (opened cupboard) (vessel bowl) (thing slippery0) (thing slim1) (thing heavy2) (base heavy2) (thing slim3) (down slippery0) (down slim1) (down heavy2) (in slim3 cupboard) (clear slippery0) (clear slim1) (clear heavy2) (clear slim3))
  (:goal (and (shut cupboard) (in slim3 bowl) (in slim1 cupboard) (in heavy2 bowl) (in slippery0 bin))))
