(define (problem job) (:domain workshop) (:objects drawer shelf bin heavy0 thin1 slippery2 tiny3 slim4)
  (:init (idle) (cabinet drawer) (shut drawer) (surface shelf) (vessel bin) (thing heavy0) (base heavy0) (thing thin1) (thing slippery2) (thing tiny3) (thing slim4) (down heavy0) (down thin1) (stacked slippery2 heavy0) (in tiny3 drawer) (in slim4 bin) (clear thin1) (clear slippery2) (clear tiny3) (clear slim4))
  (:goal (and (shut drawer) (in slim4 drawer) (in heavy0 bin) (on tiny3 shelf) (on thin1 shelf) (in slippery2 drawer))))
