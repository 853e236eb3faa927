(define (domain balancing)
  (:requirements :strips :typing :negative-preconditions)
  (:types beam support)
  (:predicates
    (balanced ?b - beam ?s - support))

  (:action balance
    :parameters (?b - beam ?s - support)
    :precondition (not (balanced ?b ?s))
    :effect (balanced ?b ?s))
)
