(define (problem job) (:domain workshop) (:objects shelf bin drawer slim0 slippery1 slippery2 slim3 tiny4 wide5)
  (:init (idle) (surface shelf) (vessel bin) (cabinet drawer) (shut drawer) (thing slim0) (thing slippery1) (thing slippery2) (thing slim3) (thing tiny4) (thing wide5) (base wide5) (down slim0) (down slippery1) (down slippery2) (down slim3) (down tiny4) (in wide5 drawer) (clear slim0) (clear slippery1) (clear slippery2) (clear slim3) (clear tiny4) (clear wide5))
  (:goal (and (shut drawer) (in tiny4 drawer) (on slippery1 shelf) (on slippery2 shelf) (in slim3 bin) (in slim0 bin))))
