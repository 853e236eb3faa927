(define (domain market)
  (:requirements :strips :typing)
  (:types thing container origin)
  (:predicates
    (bagged ?x - thing ?d - container)
    (in-hand ?x - thing)
    (hand-free)
    (displayed ?x - thing ?s - origin))

  (:action pick-up
    :parameters (?x - thing ?s - origin)
    :precondition (and (hand-free) (displayed ?x ?s))
    :effect (and (in-hand ?x) (not (hand-free)) (not (displayed ?x ?s))))

  (:action put-down
    :parameters (?x - thing ?d - container)
    :precondition (in-hand ?x)
    :effect (and (bagged ?x ?d) (hand-free) (not (in-hand ?x))))
)
