(define (problem job) (:domain workshop) (:objects cupboard drawer bowl tiny0 slippery1 slim2 slim3)
  (:init (idle) (cabinet cupboard) (opened cupboard) (cabinet drawer) (shut drawer) (vessel bowl) (thing tiny0) (thing slippery1) (thing slim2) (thing slim3) (in tiny0 cupboard) (down slippery1) (down slim2) (down slim3) (clear tiny0) (clear slippery1) (clear slim2) (clear slim3))
  (:goal (and (shut cupboard) (shut drawer) (in slim3 cupboard) (in tiny0 drawer) (in slim2 bowl) (in slippery1 drawer))))
