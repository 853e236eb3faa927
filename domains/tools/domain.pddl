(define (domain tools)
  (:requirements :adl)
  (:types rake cup cube - item  bead bin mat item)
  (:predicates
    (on-table ?x - item) (holding ?x - item) (hand-empty) (far ?x - item) (on ?x - cube ?m - mat)
    (in ?x ?y - object))

  (:action pick-up
    :parameters (?x - item)
    :precondition (and (on-table ?x) (not (far ?x)) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - item)
    :precondition (holding ?x)
    :effect (and (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action fetch
    :parameters (?r - rake ?x - cube ?m - mat)
    :precondition (and (holding ?r) (far ?x))
    :effect (and (on ?x ?m) (not (on-table ?x)) (not (far ?x))))

  (:action take
    :parameters (?x - cube ?m - mat)
    :precondition (and (on ?x ?m) (hand-empty))
    :effect (and (holding ?x) (not (on ?x ?m)) (not (hand-empty))))

  (:action put-in
    :parameters (?x - cube ?b - bin)
    :precondition (holding ?x)
    :effect (and (in ?x ?b) (hand-empty) (not (holding ?x))))

  (:action pour
    :parameters (?c - cup ?b - bin)
    :precondition (holding ?c)
    :effect (forall (?x - bead) (when (in ?x ?c) (and (in ?x ?b) (not (in ?x ?c)))))))
