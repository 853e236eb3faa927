(define (problem job) (:domain workshop) (:objects bin cupboard tall0 round1 thin2 slippery3 slippery4 tall5)
  (:init (idle) (vessel bin) (cabinet cupboard) (shut cupboard) (thing tall0) (thing round1) (thing thin2) (thing slippery3) (thing slippery4) (thing tall5) (down tall0) (down round1) (in thin2 cupboard) (down slippery3) (down slippery4) (in tall5 bin) (clear tall0) (clear round1) (clear thin2) (clear slippery3) (clear slippery4) (clear tall5))
  (:goal (and (shut cupboard) (in tall0 bin) (in slippery3 cupboard) (in round1 bin) (down slippery4))))
