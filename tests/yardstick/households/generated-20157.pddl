(define (problem job) (:domain workshop) (:objects bin bowl shelf wide0 round1 tall2 round3 round4 round5)
  (:init (idle) (vessel bin) (vessel bowl) (surface shelf) (thing wide0) (base wide0) (thing round1) (thing tall2) (thing round3) (thing round4) (thing round5) (down wide0) (in round1 bin) (down tall2) (down round3) (in round4 bowl) (down round5) (clear wide0) (clear round1) (clear tall2) (clear round3) (clear round4) (clear round5))
  (:goal (and (in tall2 bowl) (in round3 bin) (on wide0 shelf) (down round1))))
