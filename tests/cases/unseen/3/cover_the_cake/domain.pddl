(define (domain surprise)
  (:requirements :strips :typing :negative-preconditions)
  (:types treat spot)
  (:predicates
    (in-view ?t - treat)
    (sits ?t - treat ?s - spot))

  (:action conceal
    :parameters (?t - treat)
    :precondition (in-view ?t)
    :effect (not (in-view ?t)))
)
