; Put the butter and the pudding into the drawer, and close it.
(define (problem drawer)
  (:domain household)
  (:objects
    butter - packet
    pudding - can
    cabinet - cabinet)
  (:init
    (hand-empty) (opened cabinet)
    (on-table butter) (on-table pudding))
  (:goal (and
    (in butter cabinet) (in pudding cabinet) (closed cabinet))))
