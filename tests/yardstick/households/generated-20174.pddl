(define (problem job) (:domain workshop) (:objects cupboard drawer tiny0 tall1 tall2 round3 wide4 heavy5)
  (:init (idle) (cabinet cupboard) (shut cupboard) (cabinet drawer) (opened drawer) (thing tiny0) (thing tall1) (thing tall2) (thing round3) (thing wide4) (base wide4) (thing heavy5) (base heavy5) (in tiny0 cupboard) (down tall1) (down tall2) (down round3) (down wide4) (stacked heavy5 wide4) (clear tiny0) (clear tall1) (clear tall2) (clear round3) (clear heavy5))
  (:goal (and (shut cupboard) (shut drawer) (in tiny0 drawer) (in wide4 cupboard) (in heavy5 drawer) (in round3 cupboard))))
