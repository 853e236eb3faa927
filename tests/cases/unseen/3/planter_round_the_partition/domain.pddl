(define (domain patio)
  (:requirements :strips :typing)
  (:types pot spot)
  (:predicates
    (at ?p - pot ?s - spot))

  (:action move
    :parameters (?p - pot ?from ?to - spot)
    :precondition (at ?p ?from)
    :effect (and (at ?p ?to) (not (at ?p ?from))))
)
