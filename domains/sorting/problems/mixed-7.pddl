; Sort 7 things into 3 bins, and push the crate onto the dock.
(define (problem mixed-7)
  (:domain sorting)
  (:objects
    cube can ball bottle nut brick puck - item
    angular-bin round-bin odd-bin - bin
    crate - crate
    dock - dock)
  (:init
    (hand-empty)
    (on-table cube) (on-table can) (on-table ball) (on-table bottle) (on-table nut) (on-table brick)
    (on-table puck) (on-table crate))
  (:goal (and
    (in cube angular-bin) (in can round-bin) (in ball round-bin) (in bottle odd-bin) (in nut odd-bin)
    (in brick angular-bin) (in puck round-bin)
    (on crate dock))))
