; Sort 3 things into 2 bins, and push the crate onto the dock.
(define (problem mixed-3)
  (:domain sorting)
  (:objects
    cube can ball - item
    angular-bin round-bin - bin
    crate - crate
    dock - dock)
  (:init
    (hand-empty)
    (on-table cube) (on-table can) (on-table ball) (on-table crate))
  (:goal (and
    (in cube angular-bin) (in can round-bin) (in ball round-bin)
    (on crate dock))))
