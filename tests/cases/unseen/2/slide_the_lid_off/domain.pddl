(define (domain treasure)
  (:requirements :strips :typing)
  (:types thing surface origin)
  (:predicates
    (shown ?x - thing ?d - surface)
    (in-hand ?x - thing)
    (hand-free)
    (stored ?x - thing ?s - origin))

  (:action pick-up
    :parameters (?x - thing ?s - origin)
    :precondition (and (hand-free) (stored ?x ?s))
    :effect (and (in-hand ?x) (not (hand-free)) (not (stored ?x ?s))))

  (:action put-down
    :parameters (?x - thing ?d - surface)
    :precondition (in-hand ?x)
    :effect (and (shown ?x ?d) (hand-free) (not (in-hand ?x))))
)
