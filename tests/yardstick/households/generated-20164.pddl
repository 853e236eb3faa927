(define (problem job) (:domain workshop) (:objects cupboard bin heavy0 tiny1 heavy2 tiny3 tall4 thin5)
  (:init (idle) (cabinet cupboard) (shut cupboard) (vessel bin) (thing heavy0) (base heavy0) (thing tiny1) (thing heavy2) (base heavy2) (thing tiny3) (thing tall4) (thing thin5) (in heavy0 bin) (down tiny1) (in heavy2 cupboard) (down tiny3) (down tall4) (down thin5) (clear heavy0) (clear tiny1) (clear heavy2) (clear tiny3) (clear tall4) (clear thin5))
  (:goal (and (shut cupboard) (in tiny3 cupboard) (in tall4 bin) (in tiny1 cupboard) (in heavy2 bin) (down thin5))))
