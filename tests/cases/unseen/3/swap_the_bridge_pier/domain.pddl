(define (domain toy-bridge)
  (:requirements :strips :typing :negative-preconditions)
  (:types pier span ornament box)
  (:predicates
    (bears ?p - pier ?d - span)
    (adorns ?o - ornament ?d - span)
    (boxed ?p - pier ?b - box)
    (true-and-level ?d - span))

  (:action replace
    :parameters (?old ?new - pier ?d - span ?b - box)
    :precondition (and (bears ?old ?d) (not (bears ?new ?d)))
    :effect (and (bears ?new ?d) (boxed ?old ?b) (not (bears ?old ?d))))
)
