(define (problem job) (:domain workshop) (:objects cupboard shelf slim0 heavy1 heavy2 round3)
  (:init (idle) (cabinet cupboard) (shut cupboard) (surface shelf) (thing slim0) (thing heavy1) (base heavy1) (thing heavy2) (base heavy2) (thing round3) (in slim0 cupboard) (down heavy1) (stacked heavy2 heavy1) (in round3 cupboard) (clear slim0) (clear heavy2) (clear round3))
  (:goal (and (shut cupboard) (on slim0 shelf) (on heavy2 shelf) (stacked heavy1 heavy2) (down round3))))
