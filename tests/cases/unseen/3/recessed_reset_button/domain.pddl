(define (domain router)
  (:requirements :strips :typing :negative-preconditions)
  (:types switch)
  (:predicates
    (tripped ?s - switch))

  (:action trigger
    :parameters (?s - switch)
    :precondition (not (tripped ?s))
    :effect (tripped ?s))
)
