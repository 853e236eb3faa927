(define (domain depot)
  (:requirements :strips :typing)
  (:types movable surface)
  (:predicates
    (on ?x - movable ?d - surface)
    (carrying ?x - movable)
    (gripper-empty)
    (on-desk ?x - movable))

  (:action grab
    :parameters (?x - movable)
    :precondition (and (gripper-empty) (on-desk ?x))
    :effect (and (carrying ?x) (not (gripper-empty)) (not (on-desk ?x))))

  (:action release
    :parameters (?x - movable ?d - surface)
    :precondition (carrying ?x)
    :effect (and (on ?x ?d) (gripper-empty) (not (carrying ?x))))
)
