; Wash, cook and serve soup, peas and beets. The soup is in the cupboard, which must end up closed.
(define (problem three-dishes)
  (:domain kitchen)
  (:objects
    soup peas beets - dish
    plate1 plate2 plate3 - plate
    sink - sink
    stove - stove
    knob - knob
    cupboard - cupboard)
  (:init
    (hand-empty) (controls knob stove) (closed cupboard) (in soup cupboard) (on-table peas)
    (on-table beets)
    (clear sink) (clear stove) (clear plate1) (clear plate2) (clear plate3))
  (:goal (and
    (cooked soup) (on soup plate1)
    (cooked peas) (on peas plate2)
    (cooked beets) (on beets plate3)
    (closed cupboard))))
