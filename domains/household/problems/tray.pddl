; Put three groceries into the tray.
(define (problem tray)
  (:domain household)
  (:objects
    ketchup - bottle
    juice - carton
    cheese - packet
    tray - tray)
  (:init
    (hand-empty)
    (on-table ketchup) (on-table juice) (on-table cheese))
  (:goal (and
    (in ketchup tray) (in juice tray) (in cheese tray))))
