(define (domain painter)
  (:requirements :strips :typing)
  (:types equipment structure)
  (:predicates
    (flat ?l - equipment)
    (leaning ?l - equipment ?w - structure)
    (hands-free))

  (:action lean
    :parameters (?l - equipment ?w - structure)
    :precondition (and (flat ?l) (hands-free))
    :effect (and (leaning ?l ?w) (not (flat ?l))))
)
