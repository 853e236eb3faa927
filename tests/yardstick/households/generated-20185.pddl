(define (problem job) (:domain workshop) (:objects cupboard bin shelf thin0 wide1 slippery2 wide3 thin4)
  (:init (idle) (cabinet cupboard) (shut cupboard) (vessel bin) (surface shelf) (thing thin0) (thing wide1) (base wide1) (thing slippery2) (thing wide3) (base wide3) (thing thin4) (down thin0) (in wide1 cupboard) (down slippery2) (in wide3 bin) (down thin4) (clear thin0) (clear wide1) (clear slippery2) (clear wide3) (clear thin4))
  (:goal (and (shut cupboard) (on slippery2 shelf) (on wide3 shelf) (stacked wide1 wide3))))
