(define (domain matchbox)
  (:requirements :strips :typing)
  (:types movable surface origin)
  (:predicates
    (on ?x - movable ?d - surface)
    (carrying ?x - movable)
    (gripper-empty)
    (boxed ?x - movable ?s - origin))

  (:action grab
    :parameters (?x - movable ?s - origin)
    :precondition (and (gripper-empty) (boxed ?x ?s))
    :effect (and (carrying ?x) (not (gripper-empty)) (not (boxed ?x ?s))))

  (:action release
    :parameters (?x - movable ?d - surface)
    :precondition (carrying ?x)
    :effect (and (on ?x ?d) (gripper-empty) (not (carrying ?x))))
)
