; Things are fetched from one piece of furniture to another. Nothing here speaks of driving.
(define (domain errands)
  (:requirements :strips :typing)
  (:types thing surface container)
  (:predicates (on-floor ?x - thing) (on ?x - thing ?s - surface) (in ?x - thing ?c - container)
               (holding ?x - thing) (hand-empty))

  (:action pick-up
    :parameters (?x - thing)
    :precondition (and (on-floor ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-floor ?x)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - thing)
    :precondition (holding ?x)
    :effect (and (on-floor ?x) (hand-empty) (not (holding ?x))))

  (:action take-from
    :parameters (?x - thing ?s - surface)
    :precondition (and (on ?x ?s) (hand-empty))
    :effect (and (holding ?x) (not (on ?x ?s)) (not (hand-empty))))

  (:action put-on
    :parameters (?x - thing ?s - surface)
    :precondition (holding ?x)
    :effect (and (on ?x ?s) (hand-empty) (not (holding ?x))))

  (:action take-out
    :parameters (?x - thing ?c - container)
    :precondition (and (in ?x ?c) (hand-empty))
    :effect (and (holding ?x) (not (in ?x ?c)) (not (hand-empty))))

  (:action put-in
    :parameters (?x - thing ?c - container)
    :precondition (holding ?x)
    :effect (and (in ?x ?c) (hand-empty) (not (holding ?x)))))
