(define (domain cornhole)
  (:requirements :strips)
  (:predicates
    (has ?b)
    (ready)
    (landed ?b ?t)
    (bag ?b)
    (target ?t))

  (:action take
    :parameters (?b)
    :precondition (and (bag ?b) (ready))
    :effect (and (has ?b) (not (ready))))

  (:action throw
    :parameters (?b ?t)
    :precondition (and (has ?b) (target ?t))
    :effect (and (landed ?b ?t) (ready) (not (has ?b))))
)
