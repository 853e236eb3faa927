(define (domain yard)
  (:requirements :strips :typing)
  (:types drum area)
  (:predicates (parked ?d - drum ?a - area) (on-side ?d - drum))

  (:action roll
    :parameters (?d - drum ?from ?to - area)
    :precondition (and (parked ?d ?from) (on-side ?d))
    :effect (and (parked ?d ?to) (not (parked ?d ?from))))
)
