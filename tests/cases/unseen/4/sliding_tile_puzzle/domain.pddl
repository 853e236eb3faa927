(define (domain n-puzzle)
  (:requirements :strips)
  (:predicates (tile ?t) (cell ?c) (at ?t ?c) (blank ?c) (adjacent ?a ?b))

  (:action slide
    :parameters (?t ?from ?to)
    :precondition (and (tile ?t) (cell ?from) (cell ?to) (at ?t ?from) (blank ?to) (adjacent ?from ?to))
    :effect (and (at ?t ?to) (blank ?from) (not (at ?t ?from)) (not (blank ?to))))
)
