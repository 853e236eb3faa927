; Pack 5 boxes into the tray.
(define (problem items-5)
  (:domain packing)
  (:objects
    box1 box2 box3 box4 box5 - item
    tray - tray)
  (:init
    (hand-empty)
    (on-table box1) (on-table box2) (on-table box3) (on-table box4) (on-table box5))
  (:goal (and
    (in box1 tray) (in box2 tray) (in box3 tray) (in box4 tray) (in box5 tray))))
