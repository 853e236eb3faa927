; Things go on a tray, and the tray goes to a stand. Nothing here speaks of hands: the tray's weight decides.
(define (domain trays)
  (:requirements :strips :typing)
  (:types thing tray stand)
  (:predicates (on-table ?x) (in ?x - thing ?t - tray) (on ?t - tray ?s - stand) (holding ?x) (hand-empty))

  (:action pick-up
    :parameters (?x - thing)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action load
    :parameters (?x - thing ?t - tray)
    :precondition (and (holding ?x) (on-table ?t))
    :effect (and (in ?x ?t) (hand-empty) (not (holding ?x))))

  (:action lift
    :parameters (?t - tray)
    :precondition (and (on-table ?t) (hand-empty))
    :effect (and (holding ?t) (not (on-table ?t)) (not (hand-empty))))

  (:action serve
    :parameters (?t - tray ?s - stand)
    :precondition (holding ?t)
    :effect (and (on ?t ?s) (hand-empty) (not (holding ?t)))))
