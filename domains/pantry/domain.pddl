(define (domain pantry)
  (:requirements :strips :typing)
  (:types item storage)
  (:predicates
    (on-table ?x - item) (holding ?x - item) (hand-empty) (in ?x - item ?s - storage)
    (open ?s - storage) (closed ?s - storage))

  (:action pick-up
    :parameters (?x - item)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - item)
    :precondition (holding ?x)
    :effect (and (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action put-in
    :parameters (?x - item ?s - storage)
    :precondition (and (holding ?x) (open ?s))
    :effect (and (in ?x ?s) (hand-empty) (not (holding ?x))))

  (:action take-out
    :parameters (?x - item ?s - storage)
    :precondition (and (in ?x ?s) (open ?s) (hand-empty))
    :effect (and (holding ?x) (not (in ?x ?s)) (not (hand-empty))))

  (:action open
    :parameters (?s - storage)
    :precondition (and (closed ?s) (hand-empty))
    :effect (and (open ?s) (not (closed ?s))))

  (:action close
    :parameters (?s - storage)
    :precondition (and (open ?s) (hand-empty))
    :effect (and (closed ?s) (not (open ?s)))))
