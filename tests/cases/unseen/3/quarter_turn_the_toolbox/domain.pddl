(define (domain garage)
  (:requirements :strips :typing :negative-preconditions)
  (:types case pose)
  (:predicates
    (aligned ?c - case ?p - pose))

  (:action reorient
    :parameters (?c - case ?p - pose)
    :precondition (not (aligned ?c ?p))
    :effect (aligned ?c ?p))
)
