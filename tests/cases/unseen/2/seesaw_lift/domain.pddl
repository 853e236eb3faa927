(define (domain playground)
  (:requirements :strips :typing)
  (:types rider board height)
  (:predicates
    (seated ?r - rider ?b - board)
    (aloft ?r - rider ?h - height)
    (hands-off))

  (:action hoist
    :parameters (?r - rider ?b - board ?h - height)
    :precondition (and (seated ?r ?b) (hands-off))
    :effect (aloft ?r ?h))
)
