(define (domain sluice)
  (:requirements :strips :typing :negative-preconditions)
  (:types gate)
  (:predicates
    (lowered ?g - gate))

  (:action lower
    :parameters (?g - gate)
    :precondition (not (lowered ?g))
    :effect (lowered ?g))
)
