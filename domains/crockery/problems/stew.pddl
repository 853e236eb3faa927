(define (problem stew)
  (:domain crockery)
  (:objects pot - pot lid - lid carrot onion - food)
  (:init
    (hand-empty) (on-table lid) (on-table carrot) (on-table onion))
  (:goal (and
    (covers lid pot) (in carrot pot) (in onion pot))))
