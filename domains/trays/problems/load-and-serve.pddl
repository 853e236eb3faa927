; Both hands load the tray at once, and then carry it together.
(define (problem load-and-serve)
  (:domain trays)
  (:objects can1 can2 can3 can4 - thing platter - tray trolley - stand)
  (:init (hand-empty) (on-table platter) (on-table can1) (on-table can2) (on-table can3) (on-table can4))
  (:goal (and (on platter trolley) (in can1 platter) (in can2 platter) (in can3 platter) (in can4 platter))))
