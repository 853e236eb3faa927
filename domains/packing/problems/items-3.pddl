; Pack 3 boxes into the tray.
(define (problem items-3)
  (:domain packing)
  (:objects
    box1 box2 box3 - item
    tray - tray)
  (:init
    (hand-empty)
    (on-table box1) (on-table box2) (on-table box3))
  (:goal (and
    (in box1 tray) (in box2 tray) (in box3 tray))))
