(define (domain packing)
  (:requirements :strips :typing :negative-preconditions)
  (:types package place)
  (:predicates
    (laid ?p - package ?m - place))

  (:action lay-down
    :parameters (?p - package ?m - place)
    :precondition (not (laid ?p ?m))
    :effect (laid ?p ?m))
)
