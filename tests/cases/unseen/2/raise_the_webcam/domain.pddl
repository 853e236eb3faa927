(define (domain video-call)
  (:requirements :strips :typing :negative-preconditions)
  (:types device place)
  (:predicates
    (mounted ?d - device ?p - place))

  (:action mount
    :parameters (?d - device ?p - place)
    :precondition (not (mounted ?d ?p))
    :effect (mounted ?d ?p))
)
