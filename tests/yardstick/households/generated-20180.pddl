(define (problem job) (:domain workshop) (:objects bowl bin shelf thin0 tiny1 round2 tall3 tiny4 thin5 round6)
  (:init (idle) (vessel bowl) (vessel bin) (surface shelf) (thing thin0) (thing tiny1) (thing round2) (thing tall3) (thing tiny4) (thing thin5) (thing round6) (down thin0) (in tiny1 bowl) (in round2 bin) (in tall3 bowl) (on tiny4 shelf) (on thin5 shelf) (in round6 bin) (clear thin0) (clear tiny1) (clear round2) (clear tall3) (clear tiny4) (clear thin5) (clear round6))
  (:goal (and (in round6 bowl) (down round2) (in thin0 bin) (in tall3 bin))))
