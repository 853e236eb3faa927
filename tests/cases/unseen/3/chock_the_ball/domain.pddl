(define (domain hill)
  (:requirements :strips :typing :negative-preconditions)
  (:types roller hill stretch)
  (:predicates
    (parked ?r - roller ?h - hill ?s - stretch))

  (:action park
    :parameters (?r - roller ?h - hill ?s - stretch)
    :precondition (not (parked ?r ?h ?s))
    :effect (parked ?r ?h ?s))
)
