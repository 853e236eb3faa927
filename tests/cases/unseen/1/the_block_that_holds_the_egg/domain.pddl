(define (domain henhouse)
  (:requirements :strips :typing :negative-preconditions)
  (:types wedge fragile spot hazard)
  (:predicates
    (placed ?w - wedge ?s - spot)
    (lost ?f - fragile ?h - hazard))

  (:action fetch
    :parameters (?w - wedge ?s - spot)
    :precondition (not (placed ?w ?s))
    :effect (placed ?w ?s))
)
