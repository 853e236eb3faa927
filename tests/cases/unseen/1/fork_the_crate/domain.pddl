(define (domain forklift)
  (:requirements :strips :typing)
  (:types load platform tool)
  (:predicates
    (docked ?l - load ?p - platform)
    (holding ?t - tool)
    (lying-about ?t - tool)
    (empty))

  (:action take
    :parameters (?t - tool)
    :precondition (and (empty) (lying-about ?t))
    :effect (and (holding ?t) (not (empty)) (not (lying-about ?t))))

  (:action lift-onto
    :parameters (?l - load ?p - platform ?t - tool)
    :precondition (holding ?t)
    :effect (docked ?l ?p))

  (:action put-back
    :parameters (?t - tool)
    :precondition (holding ?t)
    :effect (and (empty) (lying-about ?t) (not (holding ?t))))
)
