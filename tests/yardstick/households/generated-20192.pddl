(define (problem job) (:domain workshop) (:objects drawer bin slim0 tall1 thin2 wide3 round4)
  (:init (idle) (cabinet drawer) (shut drawer) (vessel bin) (thing slim0) (thing tall1) (thing thin2) (thing wide3) (base wide3) (thing round4) (down slim0) (in tall1 bin) (down thin2) (down wide3) (in round4 bin) (clear slim0) (clear tall1) (clear thin2) (clear wide3) (clear round4))
  (:goal (and (shut drawer) (in wide3 bin) (down tall1) (in round4 drawer) (in thin2 drawer))))
