(define (domain bakery)
  (:requirements :strips :typing :negative-preconditions)
  (:types dough heater)
  (:predicates
    (baking ?d - dough ?h - heater))

  (:action load
    :parameters (?d - dough ?h - heater)
    :precondition (not (baking ?d ?h))
    :effect (baking ?d ?h))
)
