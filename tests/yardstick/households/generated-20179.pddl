(define (problem job) (:domain workshop) (:objects bin shelf cupboard thin0 thin1 wide2 round3 round4)
  (:init (idle) (vessel bin) (surface shelf) (cabinet cupboard) (shut cupboard) (thing thin0) (thing thin1) (thing wide2) (base wide2) (thing round3) (thing round4) (on thin0 shelf) (in thin1 cupboard) (down wide2) (in round3 bin) (down round4) (clear thin0) (clear thin1) (clear wide2) (clear round3) (clear round4))
  (:goal (and (shut cupboard) (on thin1 shelf) (in thin0 bin) (in round4 cupboard) (in wide2 cupboard))))
