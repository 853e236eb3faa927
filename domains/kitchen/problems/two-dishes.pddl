; Wash, cook and serve soup and peas. The soup is in the cupboard, which must end up closed.
(define (problem two-dishes)
  (:domain kitchen)
  (:objects
    soup peas - dish
    plate1 plate2 - plate
    sink - sink
    stove - stove
    knob - knob
    cupboard - cupboard)
  (:init
    (hand-empty) (controls knob stove) (closed cupboard) (in soup cupboard) (on-table peas)
    (clear sink) (clear stove) (clear plate1) (clear plate2))
  (:goal (and
    (cooked soup) (on soup plate1)
    (cooked peas) (on peas plate2)
    (closed cupboard))))
