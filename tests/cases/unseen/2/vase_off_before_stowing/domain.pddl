(define (domain bedroom)
  (:requirements :strips :typing :negative-preconditions)
  (:types box space)
  (:predicates
    (stowed ?b - box ?s - space))

  (:action stow
    :parameters (?b - box ?s - space)
    :precondition (not (stowed ?b ?s))
    :effect (stowed ?b ?s))
)
