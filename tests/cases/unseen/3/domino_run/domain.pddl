(define (domain dominoes)
  (:requirements :strips :typing :negative-preconditions)
  (:types domino)
  (:predicates
    (fallen ?d - domino))

  (:action fell
    :parameters (?d - domino)
    :precondition (not (fallen ?d))
    :effect (fallen ?d))
)
