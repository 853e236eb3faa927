(define (domain cafe)
  (:requirements :strips :typing)
  (:types thing surface origin)
  (:predicates
    (set-on ?x - thing ?d - surface)
    (in-hand ?x - thing)
    (hand-free)
    (stands-on ?x - thing ?s - origin))

  (:action pick-up
    :parameters (?x - thing ?s - origin)
    :precondition (and (hand-free) (stands-on ?x ?s))
    :effect (and (in-hand ?x) (not (hand-free)) (not (stands-on ?x ?s))))

  (:action put-down
    :parameters (?x - thing ?d - surface)
    :precondition (in-hand ?x)
    :effect (and (set-on ?x ?d) (hand-free) (not (in-hand ?x))))
)
