(define (problem bowls)
  (:domain crockery)
  (:objects large medium small - bowl)
  (:init
    (hand-empty) (on-table large) (on-table medium) (on-table small))
  (:goal (and
    (nested medium large) (nested small medium))))
