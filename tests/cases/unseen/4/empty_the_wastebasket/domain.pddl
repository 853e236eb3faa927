(define (domain janitor)
  (:requirements :strips :typing :adl)
  (:types litter mat vessel - object basket crate - vessel)
  (:predicates (in ?l - litter ?v - vessel) (at ?b - basket ?m - mat) (has ?b - basket) (idle))

  (:action lift
    :parameters (?b - basket ?m - mat)
    :precondition (and (at ?b ?m) (idle))
    :effect (and (has ?b) (not (idle)) (not (at ?b ?m))))

  (:action dump
    :parameters (?b - basket ?c - crate)
    :precondition (and (has ?b))
    :effect (and (forall (?l - litter) (when (in ?l ?b) (and (in ?l ?c) (not (in ?l ?b)))))))

  (:action put-back
    :parameters (?b - basket ?m - mat)
    :precondition (and (has ?b))
    :effect (and (at ?b ?m) (idle) (not (has ?b))))
)
