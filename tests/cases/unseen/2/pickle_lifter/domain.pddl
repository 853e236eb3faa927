(define (domain deli)
  (:requirements :strips :typing :negative-preconditions)
  (:types food dish)
  (:predicates
    (plated ?f - food ?d - dish))

  (:action plate-up
    :parameters (?f - food ?d - dish)
    :precondition (not (plated ?f ?d))
    :effect (plated ?f ?d))
)
