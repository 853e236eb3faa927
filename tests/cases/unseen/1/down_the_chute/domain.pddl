(define (domain delivery)
  (:requirements :strips :typing)
  (:types movable container)
  (:predicates
    (in ?x - movable ?d - container)
    (carrying ?x - movable)
    (gripper-empty)
    (on-desk ?x - movable))

  (:action grab
    :parameters (?x - movable)
    :precondition (and (gripper-empty) (on-desk ?x))
    :effect (and (carrying ?x) (not (gripper-empty)) (not (on-desk ?x))))

  (:action release
    :parameters (?x - movable ?d - container)
    :precondition (carrying ?x)
    :effect (and (in ?x ?d) (gripper-empty) (not (carrying ?x))))
)
