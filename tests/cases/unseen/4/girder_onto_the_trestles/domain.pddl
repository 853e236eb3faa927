(define (domain site)
  (:requirements :strips)
  (:predicates (beam ?b) (grounded ?b) (pair ?s ?t) (spans ?b ?s ?t))

  (:action hoist
    :parameters (?b ?s ?t)
    :precondition (and (beam ?b) (grounded ?b) (pair ?s ?t))
    :effect (and (spans ?b ?s ?t) (not (grounded ?b))))
)
