(define (problem job) (:domain workshop) (:objects shelf cupboard wide0 wide1 wide2 heavy3 slim4)
  (:init (idle) (surface shelf) (cabinet cupboard) (shut cupboard) (thing wide0) (base wide0) (thing wide1) (base wide1) (thing wide2) (base wide2) (thing heavy3) (base heavy3) (thing slim4) (on wide0 shelf) (down wide1) (down wide2) (in heavy3 cupboard) (stacked slim4 wide0) (clear wide1) (clear wide2) (clear heavy3) (clear slim4))
  (:goal (and (shut cupboard) (in wide1 cupboard) (stacked wide0 wide2) (on slim4 shelf))))
