(define (problem job) (:domain workshop) (:objects shelf bin slim0 slippery1 heavy2 tiny3)
  (:init (idle) (surface shelf) (vessel bin) (thing slim0) (thing slippery1) (thing heavy2) (base heavy2) (thing tiny3) (in slim0 bin) (down slippery1) (down heavy2) (stacked tiny3 heavy2) (clear slim0) (clear slippery1) (clear tiny3))
  (:goal (and (on slippery1 shelf) (on slim0 shelf) (in heavy2 bin) (in tiny3 bin))))
