; Stand a fallen floor lamp up again. It is 1.3 m tall, and with its weighted foot too heavy to lift clear of the floor.
(define (domain right-the-floor-lamp)
  (:requirements :strips :typing :adl)
  (:types lamp)
  (:predicates (fallen ?l - lamp) (standing ?l - lamp))

  (:action right
    :parameters (?l - lamp)
    :precondition (and (fallen ?l))
    :effect (and (standing ?l) (not (fallen ?l))))
)
