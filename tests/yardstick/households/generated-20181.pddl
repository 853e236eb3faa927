(define (problem job) (:domain workshop) (:objects shelf bowl slim0 tall1 tall2 heavy3 round4 tall5 wide6)
  (:init (idle) (surface shelf) (vessel bowl) (thing slim0) (thing tall1) (thing tall2) (thing heavy3) (base heavy3) (thing round4) (thing tall5) (thing wide6) (base wide6) (down slim0) (down tall1) (down tall2) (down heavy3) (in round4 bowl) (down tall5) (down wide6) (clear slim0) (clear tall1) (clear tall2) (clear heavy3) (clear round4) (clear tall5) (clear wide6))
  (:goal (and (down round4) (stacked slim0 wide6) (in tall2 bowl) (in heavy3 bowl))))
