(define (domain inspection)
  (:requirements :strips :typing :negative-preconditions)
  (:types instrument)
  (:predicates
    (readable ?m - instrument))

  (:action expose
    :parameters (?m - instrument)
    :precondition (not (readable ?m))
    :effect (readable ?m))
)
