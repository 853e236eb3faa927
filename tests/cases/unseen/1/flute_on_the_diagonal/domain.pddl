(define (domain music-room)
  (:requirements :strips :typing :negative-preconditions)
  (:types instrument luggage)
  (:predicates
    (packed ?i - instrument ?c - luggage))

  (:action pack
    :parameters (?i - instrument ?c - luggage)
    :precondition (not (packed ?i ?c))
    :effect (packed ?i ?c))
)
