(define (domain library)
  (:requirements :strips :typing)
  (:types item container origin)
  (:predicates
    (borrowed ?x - item ?d - container)
    (holding ?x - item)
    (handempty)
    (shelved ?x - item ?s - origin))

  (:action pick
    :parameters (?x - item ?s - origin)
    :precondition (and (handempty) (shelved ?x ?s))
    :effect (and (holding ?x) (not (handempty)) (not (shelved ?x ?s))))

  (:action place
    :parameters (?x - item ?d - container)
    :precondition (holding ?x)
    :effect (and (borrowed ?x ?d) (handempty) (not (holding ?x))))
)
