(define (domain gym)
  (:requirements :strips :typing)
  (:types item surface)
  (:predicates
    (racked ?x - item ?d - surface)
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
    :effect (and (racked ?x ?d) (handempty) (not (holding ?x))))
)
