(define (problem job) (:domain workshop) (:objects drawer bin cupboard tall0 tall1 tiny2 slippery3 heavy4 tall5)
  (:init (idle) (cabinet drawer) (shut drawer) (vessel bin) (cabinet cupboard) (shut cupboard) (thing tall0) (thing tall1) (thing tiny2) (thing slippery3) (thing heavy4) (base heavy4) (thing tall5) (down tall0) (down tall1) (down tiny2) (in slippery3 cupboard) (in heavy4 drawer) (in tall5 cupboard) (clear tall0) (clear tall1) (clear tiny2) (clear slippery3) (clear heavy4) (clear tall5))
  (:goal (and (shut drawer) (shut cupboard) (in heavy4 bin) (in tall1 bin) (in tall0 bin))))
