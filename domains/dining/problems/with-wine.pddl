(define (problem with-wine)
  (:domain dining)
  (:objects plate - plate fork - fork knife - knife cup - cup wine - bottle mat - mat)
  (:init
    (hand-empty) (on-table plate) (on-table fork) (on-table knife) (on-table cup) (on-table wine))
  (:goal (and
    (on-mat plate mat) (left-of fork plate) (right-of knife plate) (behind cup plate) (near wine cup)
    (standing wine))))
