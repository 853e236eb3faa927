(define (domain lab)
  (:requirements :strips :typing)
  (:types tube rack)
  (:predicates (on-bench ?t - tube) (racked ?t - tube ?r - rack) (vertical ?t - tube) (holding ?t - tube) (handempty))

  (:action pick
    :parameters (?t - tube)
    :precondition (and (on-bench ?t) (handempty))
    :effect (and (holding ?t) (not (on-bench ?t)) (not (handempty))))

  (:action insert
    :parameters (?t - tube ?r - rack)
    :precondition (and (holding ?t))
    :effect (and (racked ?t ?r) (vertical ?t) (handempty) (not (holding ?t))))
)
