; One hand could lift this tray, but it would tip, and the cans would fall.
(define (problem laden)
  (:domain trays)
  (:objects can1 can2 - thing platter - tray trolley - stand)
  (:init (hand-empty) (on-table platter) (in can1 platter) (in can2 platter))
  (:goal (and (on platter trolley) (in can1 platter) (in can2 platter))))
