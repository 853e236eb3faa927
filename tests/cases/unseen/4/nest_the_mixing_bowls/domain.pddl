(define (domain bowls)
  (:requirements :strips)
  (:predicates (loose ?b) (inside ?a ?b) (empty ?b) (next-size ?a ?b))

  (:action nest
    :parameters (?a ?b)
    :precondition (and (loose ?a) (empty ?a) (empty ?b) (next-size ?a ?b))
    :effect (and (inside ?a ?b) (not (loose ?a)) (not (empty ?b))))
)
