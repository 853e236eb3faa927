(define (problem job) (:domain workshop) (:objects cupboard shelf heavy0 round1 slim2 slippery3)
  (:init (idle) (cabinet cupboard) (shut cupboard) (surface shelf) (thing heavy0) (base heavy0) (thing round1) (thing slim2) (thing slippery3) (in heavy0 cupboard) (in round1 cupboard) (down slim2) (on slippery3 shelf) (clear heavy0) (clear round1) (clear slim2) (clear slippery3))
  (:goal (and (shut cupboard) (in slippery3 cupboard) (on heavy0 shelf) (stacked slim2 heavy0))))
