(define (domain courier)
  (:requirements :strips :typing :negative-preconditions)
  (:types mail room)
  (:predicates
    (delivered ?m - mail ?r - room))

  (:action deliver
    :parameters (?m - mail ?r - room)
    :precondition (not (delivered ?m ?r))
    :effect (delivered ?m ?r))
)
