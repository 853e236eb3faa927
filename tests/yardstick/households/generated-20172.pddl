(define (problem job) (:domain workshop) (:objects bowl cupboard tall0 tall1 tiny2 slippery3)
  (:init (idle) (vessel bowl) (cabinet cupboard) (shut cupboard) (thing tall0) (thing tall1) (thing tiny2) (thing slippery3) (down tall0) (down tall1) (down tiny2) (in slippery3 bowl) (clear tall0) (clear tall1) (clear tiny2) (clear slippery3))
  (:goal (and (shut cupboard) (in tiny2 cupboard) (in slippery3 cupboard) (in tall0 bowl))))
