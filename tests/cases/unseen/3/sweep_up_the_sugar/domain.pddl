(define (domain cleaning)
  (:requirements :adl)
  (:types crumb tool area)
  (:predicates
    (swept ?c - crumb ?a - area)
    (wielding ?t - tool)
    (idle))

  (:action grip
    :parameters (?t - tool)
    :precondition (idle)
    :effect (and (wielding ?t) (not (idle))))

  (:action sweep
    :parameters (?t - tool ?a - area)
    :precondition (wielding ?t)
    :effect (forall (?c - crumb) (swept ?c ?a)))
)
