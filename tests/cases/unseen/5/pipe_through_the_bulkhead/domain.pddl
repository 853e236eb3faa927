; A bulkhead parts the two arms. Get a pipe from the left side into a rack on the right, through a port 5 cm square.
(define (domain pipe-through-the-bulkhead)
  (:requirements :strips :typing :adl)
  (:types pipe rack)
  (:predicates (stored ?p - pipe ?r - rack))

  (:action pass
    :parameters (?p - pipe ?from ?to - rack)
    :precondition (and (stored ?p ?from))
    :effect (and (stored ?p ?to) (not (stored ?p ?from))))
)
