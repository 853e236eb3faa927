(define (problem job) (:domain workshop) (:objects bin cupboard heavy0 slippery1 slim2 thin3 slim4)
  (:init (idle) (vessel bin) (cabinet cupboard) (shut cupboard) (thing heavy0) (base heavy0) (thing slippery1) (thing slim2) (thing thin3) (thing slim4) (in heavy0 cupboard) (down slippery1) (in slim2 cupboard) (down thin3) (in slim4 bin) (clear heavy0) (clear slippery1) (clear slim2) (clear thin3) (clear slim4))
  (:goal (and (shut cupboard) (in heavy0 bin) (in slippery1 bin) (down slim2))))
