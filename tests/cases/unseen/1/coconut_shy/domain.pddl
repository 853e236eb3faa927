(define (domain fairground)
  (:requirements :strips :typing)
  (:types target catcher tool)
  (:predicates
    (won ?x - target ?c - catcher)
    (holding ?t - tool)
    (lying-about ?t - tool)
    (empty))

  (:action take
    :parameters (?t - tool)
    :precondition (and (empty) (lying-about ?t))
    :effect (and (holding ?t) (not (empty)) (not (lying-about ?t))))

  (:action knock-down
    :parameters (?x - target ?c - catcher ?t - tool)
    :precondition (holding ?t)
    :effect (won ?x ?c))

  (:action put-back
    :parameters (?t - tool)
    :precondition (holding ?t)
    :effect (and (empty) (lying-about ?t) (not (holding ?t))))
)
