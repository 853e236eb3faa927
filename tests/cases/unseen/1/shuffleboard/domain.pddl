(define (domain shuffleboard)
  (:requirements :strips :typing :negative-preconditions)
  (:types disc target)
  (:predicates
    (scored ?d - disc ?t - target))

  (:action shoot
    :parameters (?d - disc ?t - target)
    :precondition (not (scored ?d ?t))
    :effect (scored ?d ?t))
)
