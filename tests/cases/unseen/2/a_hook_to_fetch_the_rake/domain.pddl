(define (domain crow)
  (:requirements :strips :typing :negative-preconditions)
  (:types prize spot)
  (:predicates
    (brought ?p - prize ?s - spot))

  (:action obtain
    :parameters (?p - prize ?s - spot)
    :precondition (not (brought ?p ?s))
    :effect (brought ?p ?s))
)
