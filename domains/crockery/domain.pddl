(define (domain crockery)
  (:requirements :adl)
  (:types mug lid food bowl - item  item pot hook)
  (:predicates
    (on-table ?x - item) (holding ?x - item) (hand-empty) (hangs ?x - mug ?h - hook) (free ?h - hook)
    (covers ?x - lid ?p - pot) (in ?x - food ?p - pot) (nested ?x ?y - bowl))

  (:action pick-up
    :parameters (?x - item)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action hang
    :parameters (?x - mug ?h - hook)
    :precondition (and (holding ?x) (free ?h))
    :effect (and (hangs ?x ?h) (not (free ?h)) (hand-empty) (not (holding ?x))))

  (:action cover
    :parameters (?x - lid ?p - pot)
    :precondition (holding ?x)
    :effect (and (covers ?x ?p) (hand-empty) (not (holding ?x))))

  (:action add
    :parameters (?x - food ?p - pot)
    :precondition (holding ?x)
    :effect (and (in ?x ?p) (hand-empty) (not (holding ?x))))

  (:action nest
    :parameters (?x ?y - bowl)
    :precondition (and (holding ?x) (not (= ?x ?y)))
    :effect (and (nested ?x ?y) (hand-empty) (not (holding ?x)))))
