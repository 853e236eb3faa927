(define (problem job) (:domain workshop) (:objects shelf bowl drawer slippery0 round1 slippery2 heavy3 slim4)
  (:init (idle) (surface shelf) (vessel bowl) (cabinet drawer) (shut drawer) (thing slippery0) (thing round1) (thing slippery2) (thing heavy3) (base heavy3) (thing slim4) (on slippery0 shelf) (down round1) (down slippery2) (down heavy3) (down slim4) (clear slippery0) (clear round1) (clear slippery2) (clear heavy3) (clear slim4))
  (:goal (and (shut drawer) (in slippery0 bowl) (in slippery2 bowl) (on slim4 shelf) (on heavy3 shelf) (in round1 drawer))))
