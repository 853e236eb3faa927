; Put the bowl, the bottle and the box into the tray.
(define (problem bowl-tray)
  (:domain household)
  (:objects
    bowl - bowl
    dressing - bottle
    cookies - packet
    tray - tray)
  (:init
    (hand-empty)
    (on-table bowl) (on-table dressing) (on-table cookies))
  (:goal (and
    (in bowl tray) (in dressing tray) (in cookies tray))))
