(define (problem job) (:domain workshop) (:objects cupboard drawer bowl tiny0 round1 tall2 round3)
  (:init (idle) (cabinet cupboard) (shut cupboard) (cabinet drawer) (shut drawer) (vessel bowl) (thing tiny0) (thing round1) (thing tall2) (thing round3) (down tiny0) (down round1) (in tall2 bowl) (down round3) (clear tiny0) (clear round1) (clear tall2) (clear round3))
  (:goal (and (shut cupboard) (shut drawer) (in tiny0 bowl) (in round1 cupboard) (in round3 cupboard) (down tall2))))
