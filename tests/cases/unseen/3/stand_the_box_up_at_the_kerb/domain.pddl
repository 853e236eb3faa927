(define (domain pivoting)
  (:requirements :strips :typing)
  (:types carton)
  (:predicates
    (flat ?c - carton)
    (standing ?c - carton))

  (:action raise
    :parameters (?c - carton)
    :precondition (flat ?c)
    :effect (and (standing ?c) (not (flat ?c))))
)
