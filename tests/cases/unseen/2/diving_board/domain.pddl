(define (domain pool)
  (:requirements :strips :typing)
  (:types person plank base spot)
  (:predicates
    (poised ?p - person ?b - plank ?s - spot)
    (mounted ?b - plank ?t - base))

  (:action step-out
    :parameters (?p - person ?b - plank ?t - base ?s - spot)
    :precondition (mounted ?b ?t)
    :effect (poised ?p ?b ?s))
)
