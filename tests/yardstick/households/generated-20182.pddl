(define (problem job) (:domain workshop) (:objects bowl shelf tall0 tiny1 heavy2 slim3 round4 slim5)
  (:init (idle) (vessel bowl) (surface shelf) (thing tall0) (thing tiny1) (thing heavy2) (base heavy2) (thing slim3) (thing round4) (thing slim5) (down tall0) (down tiny1) (on heavy2 shelf) (down slim3) (down round4) (down slim5) (clear tall0) (clear tiny1) (clear heavy2) (clear slim3) (clear round4) (clear slim5))
  (:goal (and (on tall0 shelf) (stacked tiny1 heavy2) (in round4 bowl))))
