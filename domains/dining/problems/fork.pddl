(define (problem fork)
  (:domain dining)
  (:objects plate - plate fork - fork mat - mat)
  (:init
    (hand-empty) (on-table plate) (on-table fork))
  (:goal (and
    (on-mat plate mat) (left-of fork plate))))
