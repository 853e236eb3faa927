(define (domain crossing)
  (:requirements :strips :typing)
  (:types load board bank)
  (:predicates
    (on-bank ?l - load ?b - bank)
    (spans ?p - board ?a ?b - bank)
    (rests ?p - board ?b - bank)
    (facing ?a ?b - bank))

  (:action lay-bridge
    :parameters (?p - board ?a ?b - bank)
    :precondition (facing ?a ?b)
    :effect (and (rests ?p ?a) (rests ?p ?b) (spans ?p ?a ?b)))

  (:action cross
    :parameters (?l - load ?p - board ?a ?b - bank)
    :precondition (and (on-bank ?l ?a) (spans ?p ?a ?b) (rests ?p ?a) (rests ?p ?b))
    :effect (and (on-bank ?l ?b) (not (on-bank ?l ?a))))
)
