; Sort 5 things into 3 bins, and push the crate onto the dock.
(define (problem mixed-5)
  (:domain sorting)
  (:objects
    cube can ball bottle nut - item
    angular-bin round-bin odd-bin - bin
    crate - crate
    dock - dock)
  (:init
    (hand-empty)
    (on-table cube) (on-table can) (on-table ball) (on-table bottle) (on-table nut) (on-table crate))
  (:goal (and
    (in cube angular-bin) (in can round-bin) (in ball round-bin) (in bottle odd-bin) (in nut odd-bin)
    (on crate dock))))
