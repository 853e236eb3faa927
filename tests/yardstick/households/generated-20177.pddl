(define (problem job) (:domain workshop) (:objects shelf bowl drawer tall0 wide1 tall2 slippery3 tiny4 tiny5)
  (:init (idle) (surface shelf) (vessel bowl) (cabinet drawer) (shut drawer) (thing tall0) (thing wide1) (base wide1) (thing tall2) (thing slippery3) (thing tiny4) (thing tiny5) (down tall0) (in wide1 drawer) (down tall2) (on slippery3 shelf) (down tiny4) (in tiny5 drawer) (clear tall0) (clear wide1) (clear tall2) (clear slippery3) (clear tiny4) (clear tiny5))
  (:goal (and (shut drawer) (in slippery3 bowl) (in tall0 bowl) (on tall2 shelf) (on tiny5 shelf) (down wide1))))
