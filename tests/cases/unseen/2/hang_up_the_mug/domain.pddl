(define (domain mug-tree)
  (:requirements :strips :typing)
  (:types cup hook)
  (:predicates
    (holding ?c - cup)
    (arm-free)
    (hung ?c - cup ?h - hook))

  (:action pick
    :parameters (?c - cup)
    :precondition (arm-free)
    :effect (and (holding ?c) (not (arm-free))))

  (:action hang
    :parameters (?c - cup ?h - hook)
    :precondition (holding ?c)
    :effect (and (hung ?c ?h) (arm-free) (not (holding ?c))))
)
