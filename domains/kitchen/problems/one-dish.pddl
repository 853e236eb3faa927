; Wash, cook and serve the soup. The soup is in the cupboard, which must end up closed.
(define (problem one-dish)
  (:domain kitchen)
  (:objects
    soup - dish
    plate1 - plate
    sink - sink
    stove - stove
    knob - knob
    cupboard - cupboard)
  (:init
    (hand-empty) (controls knob stove) (closed cupboard) (in soup cupboard)
    (clear sink) (clear stove) (clear plate1))
  (:goal (and
    (cooked soup) (on soup plate1)
    (closed cupboard))))
