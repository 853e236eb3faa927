(define (domain vault)
  (:requirements :strips :typing :negative-preconditions)
  (:types carrier metal ledge)
  (:predicates
    (holds ?c - carrier ?m - metal)
    (shelved ?c - carrier ?l - ledge))

  (:action shelve
    :parameters (?c - carrier ?l - ledge)
    :precondition (not (shelved ?c ?l))
    :effect (shelved ?c ?l))
)
