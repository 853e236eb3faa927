; Pack 8 boxes into the tray.
(define (problem items-8)
  (:domain packing)
  (:objects
    box1 box2 box3 box4 box5 box6 box7 box8 - item
    tray - tray)
  (:init
    (hand-empty)
    (on-table box1) (on-table box2) (on-table box3) (on-table box4) (on-table box5) (on-table box6)
    (on-table box7) (on-table box8))
  (:goal (and
    (in box1 tray) (in box2 tray) (in box3 tray) (in box4 tray) (in box5 tray) (in box6 tray)
    (in box7 tray) (in box8 tray))))
