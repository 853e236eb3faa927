(define (problem job) (:domain workshop) (:objects bin shelf bowl wide0 thin1 slippery2 round3)
  (:init (idle) (vessel bin) (surface shelf) (vessel bowl) (thing wide0) (base wide0) (thing thin1) (thing slippery2) (thing round3) (down wide0) (down thin1) (down slippery2) (down round3) (clear wide0) (clear thin1) (clear slippery2) (clear round3))
  (:goal (and (in round3 bin) (on thin1 shelf) (on slippery2 shelf) (in wide0 bin))))
