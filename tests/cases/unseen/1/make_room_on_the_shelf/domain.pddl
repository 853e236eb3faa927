(define (domain larder)
  (:requirements :strips :typing)
  (:types item surface)
  (:predicates
    (on ?x - item ?d - surface)
    (holding ?x - item)
    (handempty)
    (ontable ?x - item))

  (:action pick
    :parameters (?x - item)
    :precondition (and (handempty) (ontable ?x))
    :effect (and (holding ?x) (not (handempty)) (not (ontable ?x))))

  (:action place
    :parameters (?x - item ?d - surface)
    :precondition (holding ?x)
    :effect (and (on ?x ?d) (handempty) (not (holding ?x))))
)
