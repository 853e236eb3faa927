(define (domain puzzles)
  (:requirements :adl)
  (:types broom - item  item crumb surface bin)
  (:predicates
    (on-table ?x - object) (holding ?x - item) (hand-empty) (on ?x - object ?s - surface) (in ?x - item ?b - bin))

  (:action pick-up
    :parameters (?x - item)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action take
    :parameters (?x - item ?s - surface)
    :precondition (and (on ?x ?s) (hand-empty))
    :effect (and (holding ?x) (not (on ?x ?s)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - item)
    :precondition (holding ?x)
    :effect (and (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action put-on
    :parameters (?x - item ?s - surface)
    :precondition (holding ?x)
    :effect (and (on ?x ?s) (hand-empty) (not (holding ?x))))

  (:action put-in
    :parameters (?x - item ?b - bin)
    :precondition (holding ?x)
    :effect (and (in ?x ?b) (hand-empty) (not (holding ?x))))

  (:action sweep
    :parameters (?b - broom ?s - surface)
    :precondition (holding ?b)
    :effect (forall (?c - crumb) (and (on ?c ?s) (not (on-table ?c))))))
