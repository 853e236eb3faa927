; An example of fine-tuning: the pan can be held only by its handle, which the shipped weights never saw.
(define (domain pan)
  (:requirements :strips :typing)
  (:types pan hob)
  (:predicates (down ?p - pan) (heating ?p - pan ?h - hob))
  (:action put-on
    :parameters (?p - pan ?h - hob)
    :precondition (down ?p)
    :effect (and (heating ?p ?h) (not (down ?p)))))
