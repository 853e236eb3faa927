; An iron tray is more than one hand can lift.
(define (problem heavy)
  (:domain trays)
  (:objects platter - tray trolley - stand)
  (:init (hand-empty) (on-table platter))
  (:goal (and (on platter trolley))))
