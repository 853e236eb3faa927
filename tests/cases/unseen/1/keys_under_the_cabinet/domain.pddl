(define (domain hallway)
  (:requirements :strips :typing)
  (:types item container)
  (:predicates
    (inside ?x - item ?d - container)
    (holding ?x - item)
    (handempty)
    (ontable ?x - item))

  (:action pick
    :parameters (?x - item)
    :precondition (and (handempty) (ontable ?x))
    :effect (and (holding ?x) (not (handempty)) (not (ontable ?x))))

  (:action place
    :parameters (?x - item ?d - container)
    :precondition (holding ?x)
    :effect (and (inside ?x ?d) (handempty) (not (holding ?x))))
)
