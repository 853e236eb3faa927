(define (domain bar)
  (:requirements :strips :typing)
  (:types bottle coaster)
  (:predicates (fallen ?b - bottle) (served ?b - bottle ?c - coaster))

  (:action serve
    :parameters (?b - bottle ?c - coaster)
    :precondition (and (fallen ?b))
    :effect (and (served ?b ?c) (not (fallen ?b))))
)
