(define (problem job) (:domain workshop) (:objects cupboard bin shelf heavy0 slim1 thin2 thin3)
  (:init (idle) (cabinet cupboard) (shut cupboard) (vessel bin) (surface shelf) (thing heavy0) (base heavy0) (thing slim1) (thing thin2) (thing thin3) (in heavy0 bin) (on slim1 shelf) (on thin2 shelf) (down thin3) (clear heavy0) (clear slim1) (clear thin2) (clear thin3))
  (:goal (and (shut cupboard) (in slim1 bin) (in thin3 bin) (in thin2 cupboard) (on heavy0 shelf))))
