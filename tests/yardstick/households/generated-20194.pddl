(define (problem job) (:domain workshop) (:objects cupboard bowl slim0 thin1 slim2 slippery3 wide4 tiny5)
  (:init (idle) (cabinet cupboard) (shut cupboard) (vessel bowl) (thing slim0) (thing thin1) (thing slim2) (thing slippery3) (thing wide4) (base wide4) (thing tiny5) (in slim0 cupboard) (in thin1 bowl) (down slim2) (down slippery3) (in wide4 cupboard) (down tiny5) (clear slim0) (clear thin1) (clear slim2) (clear slippery3) (clear wide4) (clear tiny5))
  (:goal (and (shut cupboard) (in thin1 cupboard) (in slippery3 bowl) (in wide4 bowl) (down slim2))))
