(define (domain rabbit)
  (:requirements :strips :typing :negative-preconditions)
  (:types door)
  (:predicates
    (ajar ?d - door))

  (:action open-up
    :parameters (?d - door)
    :precondition (not (ajar ?d))
    :effect (ajar ?d))
)
