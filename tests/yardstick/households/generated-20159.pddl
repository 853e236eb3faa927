(define (problem job) (:domain workshop) (:objects shelf bowl drawer round0 round1 thin2 slim3 wide4 wide5)
  (:init (idle) (surface shelf) (vessel bowl) (cabinet drawer) (opened drawer) (thing round0) (thing round1) (thing thin2) (thing slim3) (thing wide4) (base wide4) (thing wide5) (base wide5) (in round0 drawer) (down round1) (down thin2) (on slim3 shelf) (in wide4 bowl) (on wide5 shelf) (clear round0) (clear round1) (clear thin2) (clear slim3) (clear wide4) (clear wide5))
  (:goal (and (shut drawer) (in round1 bowl) (in wide4 drawer) (in round0 bowl))))
