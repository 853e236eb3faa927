(define (domain casino)
  (:requirements :strips :typing)
  (:types stake field tool)
  (:predicates
    (bet ?s - stake ?f - field)
    (holding ?t - tool)
    (lying-about ?t - tool)
    (empty))

  (:action take
    :parameters (?t - tool)
    :precondition (and (empty) (lying-about ?t))
    :effect (and (holding ?t) (not (empty)) (not (lying-about ?t))))

  (:action shove
    :parameters (?s - stake ?f - field ?t - tool)
    :precondition (holding ?t)
    :effect (bet ?s ?f))

  (:action put-back
    :parameters (?t - tool)
    :precondition (holding ?t)
    :effect (and (empty) (lying-about ?t) (not (holding ?t))))
)
