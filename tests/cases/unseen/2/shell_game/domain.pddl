(define (domain street-game)
  (:requirements :strips :typing)
  (:types thing container)
  (:predicates
    (in ?x - thing ?d - container)
    (in-hand ?x - thing)
    (hand-free)
    (on-table ?x - thing))

  (:action pick-up
    :parameters (?x - thing)
    :precondition (and (hand-free) (on-table ?x))
    :effect (and (in-hand ?x) (not (hand-free)) (not (on-table ?x))))

  (:action put-down
    :parameters (?x - thing ?d - container)
    :precondition (in-hand ?x)
    :effect (and (in ?x ?d) (hand-free) (not (in-hand ?x))))
)
