; Put three groceries into the basket.
(define (problem basket)
  (:domain household)
  (:objects
    soup beans - can
    milk - carton
    basket - basket)
  (:init
    (hand-empty)
    (on-table soup) (on-table beans) (on-table milk))
  (:goal (and
    (in soup basket) (in beans basket) (in milk basket))))
