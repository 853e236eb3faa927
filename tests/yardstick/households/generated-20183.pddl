(define (problem job) (:domain workshop) (:objects drawer bowl round0 slim1 wide2 tall3 slippery4)
  (:init (idle) (cabinet drawer) (shut drawer) (vessel bowl) (thing round0) (thing slim1) (thing wide2) (base wide2) (thing tall3) (thing slippery4) (down round0) (in slim1 bowl) (in wide2 bowl) (down tall3) (in slippery4 drawer) (clear round0) (clear slim1) (clear wide2) (clear tall3) (clear slippery4))
  (:goal (and (shut drawer) (in wide2 drawer) (in slippery4 bowl) (in tall3 bowl) (in slim1 drawer))))
