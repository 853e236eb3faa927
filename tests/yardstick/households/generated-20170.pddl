(define (problem job) (:domain workshop) (:objects shelf bowl wide0 slippery1 tiny2 slippery3)
  (:init (idle) (surface shelf) (vessel bowl) (thing wide0) (base wide0) (thing slippery1) (thing tiny2) (thing slippery3) (down wide0) (on slippery1 shelf) (down tiny2) (stacked slippery3 wide0) (clear slippery1) (clear tiny2) (clear slippery3))
  (:goal (and (in tiny2 bowl) (in slippery1 bowl) (on wide0 shelf) (on slippery3 shelf))))
