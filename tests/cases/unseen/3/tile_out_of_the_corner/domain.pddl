(define (domain tiling)
  (:requirements :strips :typing :negative-preconditions)
  (:types piece area)
  (:predicates
    (positioned ?p - piece ?a - area))

  (:action bring-out
    :parameters (?p - piece ?a - area)
    :precondition (not (positioned ?p ?a))
    :effect (positioned ?p ?a))
)
