(define (domain labyrinth)
  (:requirements :strips :typing)
  (:types token field tool)
  (:predicates
    (home ?p - token ?f - field)
    (holding ?t - tool)
    (lying-about ?t - tool)
    (empty))

  (:action take
    :parameters (?t - tool)
    :precondition (and (empty) (lying-about ?t))
    :effect (and (holding ?t) (not (empty)) (not (lying-about ?t))))

  (:action guide
    :parameters (?p - token ?f - field ?t - tool)
    :precondition (holding ?t)
    :effect (home ?p ?f))

  (:action put-back
    :parameters (?t - tool)
    :precondition (holding ?t)
    :effect (and (empty) (lying-about ?t) (not (holding ?t))))
)
