(define (problem counterweight) (:domain carrying) (:objects load weight - item beam - place)
  (:init (idle) (on load beam) (down weight))
  (:goal (and (on load beam) (on weight beam) (even beam))))
