(define (problem job) (:domain workshop) (:objects drawer bowl shelf wide0 slippery1 slim2 tiny3)
  (:init (idle) (cabinet drawer) (shut drawer) (vessel bowl) (surface shelf) (thing wide0) (base wide0) (thing slippery1) (thing slim2) (thing tiny3) (in wide0 drawer) (in slippery1 drawer) (on slim2 shelf) (on tiny3 shelf) (clear wide0) (clear slippery1) (clear slim2) (clear tiny3))
  (:goal (and (shut drawer) (in wide0 bowl) (on slippery1 shelf) (in slim2 drawer) (in tiny3 bowl))))
