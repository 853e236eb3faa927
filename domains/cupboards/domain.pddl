; A table is cleared into cupboards and drawers across the room, which are shut again afterwards.
(define (domain cupboards)
  (:requirements :strips :typing)
  (:types dish surface storage)
  (:predicates (on ?x - dish ?s - surface) (in ?x - dish ?c - storage) (opened ?c - storage) (closed ?c - storage)
               (holding ?x - dish) (hand-empty))

  (:action open
    :parameters (?c - storage)
    :precondition (and (closed ?c) (hand-empty))
    :effect (and (opened ?c) (not (closed ?c))))

  (:action close
    :parameters (?c - storage)
    :precondition (and (opened ?c) (hand-empty))
    :effect (and (closed ?c) (not (opened ?c))))

  (:action take
    :parameters (?x - dish ?s - surface)
    :precondition (and (on ?x ?s) (hand-empty))
    :effect (and (holding ?x) (not (on ?x ?s)) (not (hand-empty))))

  (:action put
    :parameters (?x - dish ?s - surface)
    :precondition (holding ?x)
    :effect (and (on ?x ?s) (hand-empty) (not (holding ?x))))

  (:action stow
    :parameters (?x - dish ?c - storage)
    :precondition (and (holding ?x) (opened ?c))
    :effect (and (in ?x ?c) (hand-empty) (not (holding ?x)))))
