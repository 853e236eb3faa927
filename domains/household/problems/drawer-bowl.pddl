; Put the butter and the tea into the drawer, close it, and set the bowl on top of the cabinet.
(define (problem drawer-bowl)
  (:domain household)
  (:objects
    butter tea - packet
    bowl - bowl
    cabinet - cabinet)
  (:init
    (hand-empty) (opened cabinet)
    (on-table butter) (on-table tea) (on-table bowl))
  (:goal (and
    (in butter cabinet) (in tea cabinet) (closed cabinet) (on bowl cabinet))))
