(define (domain breakfast)
  (:requirements :strips :typing)
  (:types movable surface origin)
  (:predicates
    (served ?x - movable ?d - surface)
    (carrying ?x - movable)
    (gripper-empty)
    (rides ?x - movable ?s - origin))

  (:action grab
    :parameters (?x - movable ?s - origin)
    :precondition (and (gripper-empty) (rides ?x ?s))
    :effect (and (carrying ?x) (not (gripper-empty)) (not (rides ?x ?s))))

  (:action release
    :parameters (?x - movable ?d - surface)
    :precondition (carrying ?x)
    :effect (and (served ?x ?d) (gripper-empty) (not (carrying ?x))))
)
