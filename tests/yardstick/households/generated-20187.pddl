(define (problem job) (:domain workshop) (:objects bin bowl tall0 slippery1 tall2 tall3 round4 thin5 slim6 tall7)
  (:init (idle) (vessel bin) (vessel bowl) (thing tall0) (thing slippery1) (thing tall2) (thing tall3) (thing round4) (thing thin5) (thing slim6) (thing tall7) (in tall0 bowl) (down slippery1) (in tall2 bowl) (in tall3 bin) (down round4) (down thin5) (down slim6) (in tall7 bin) (clear tall0) (clear slippery1) (clear tall2) (clear tall3) (clear round4) (clear thin5) (clear slim6) (clear tall7))
  (:goal (and (in tall0 bin) (down tall2) (in thin5 bowl))))
