(define (domain tidy)
  (:requirements :strips)
  (:predicates (toy ?t) (box ?b) (on-floor ?t) (in-box ?t ?b) (holding ?t) (arm-empty))

  (:action pickup
    :parameters (?t)
    :precondition (and (toy ?t) (on-floor ?t) (arm-empty))
    :effect (and (holding ?t) (not (on-floor ?t)) (not (arm-empty))))

  (:action drop
    :parameters (?t ?b)
    :precondition (and (holding ?t) (box ?b))
    :effect (and (in-box ?t ?b) (arm-empty) (not (holding ?t))))
)
