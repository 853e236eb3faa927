(define (domain nursery)
  (:requirements :strips :typing)
  (:types thing surface)
  (:predicates
    (on ?x - thing ?d - surface)
    (in-hand ?x - thing)
    (hand-free)
    (on-table ?x - thing))

  (:action pick-up
    :parameters (?x - thing)
    :precondition (and (hand-free) (on-table ?x))
    :effect (and (in-hand ?x) (not (hand-free)) (not (on-table ?x))))

  (:action put-down
    :parameters (?x - thing ?d - surface)
    :precondition (in-hand ?x)
    :effect (and (on ?x ?d) (hand-free) (not (in-hand ?x))))
)
