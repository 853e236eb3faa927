(define (domain primate-test)
  (:requirements :strips :typing :negative-preconditions)
  (:types reward dish)
  (:predicates
    (served ?r - reward ?d - dish))

  (:action retrieve
    :parameters (?r - reward ?d - dish)
    :precondition (not (served ?r ?d))
    :effect (served ?r ?d))
)
