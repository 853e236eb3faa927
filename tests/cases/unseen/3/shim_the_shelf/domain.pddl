(define (domain diy)
  (:requirements :strips :typing :negative-preconditions)
  (:types board bracket)
  (:predicates
    (fitted ?b - board ?c - bracket))

  (:action fit
    :parameters (?b - board ?c - bracket)
    :precondition (not (fitted ?b ?c))
    :effect (fitted ?b ?c))
)
