(define (problem job) (:domain workshop) (:objects bin shelf bowl thin0 thin1 tiny2 tall3 tall4 heavy5 wide6)
  (:init (idle) (vessel bin) (surface shelf) (vessel bowl) (thing thin0) (thing thin1) (thing tiny2) (thing tall3) (thing tall4) (thing heavy5) (base heavy5) (thing wide6) (base wide6) (down thin0) (in thin1 bowl) (in tiny2 bowl) (down tall3) (down tall4) (on heavy5 shelf) (down wide6) (clear thin0) (clear thin1) (clear tiny2) (clear tall3) (clear tall4) (clear heavy5) (clear wide6))
  (:goal (and (in tall4 bin) (on wide6 shelf) (stacked heavy5 wide6))))
