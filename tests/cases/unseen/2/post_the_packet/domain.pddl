(define (domain post)
  (:requirements :strips :typing)
  (:types thing container)
  (:predicates
    (posted ?x - thing ?d - container)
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
    :effect (and (posted ?x ?d) (hand-free) (not (in-hand ?x))))
)
