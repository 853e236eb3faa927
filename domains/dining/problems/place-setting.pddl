(define (problem place-setting)
  (:domain dining)
  (:objects plate - plate fork - fork knife - knife cup - cup mat - mat)
  (:init
    (hand-empty) (on-table plate) (on-table fork) (on-table knife) (on-table cup))
  (:goal (and
    (on-mat plate mat) (left-of fork plate) (right-of knife plate) (behind cup plate))))
