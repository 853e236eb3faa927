(define (domain masonry)
  (:requirements :strips :typing :equality)
  (:types brick lintel - stone  stone footing)
  (:predicates
    (on-table ?x - stone) (holding ?x - stone) (hand-empty) (built ?x - stone) (free ?f - footing)
    (founded ?x - brick ?f - footing) (on ?x ?y - stone) (spans ?x ?a ?b - stone))

  (:action pick-up
    :parameters (?x - stone)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action found
    :parameters (?x - brick ?f - footing)
    :precondition (and (holding ?x) (free ?f))
    :effect (and (founded ?x ?f) (built ?x) (not (free ?f)) (hand-empty) (not (holding ?x))))

  (:action lay
    :parameters (?x ?y - stone)
    :precondition (and (holding ?x) (built ?y))
    :effect (and (on ?x ?y) (built ?x) (hand-empty) (not (holding ?x))))

  (:action span
    :parameters (?x ?a ?b - stone)
    :precondition (and (holding ?x) (built ?a) (built ?b) (not (= ?a ?b)))
    :effect (and (spans ?x ?a ?b) (built ?x) (hand-empty) (not (holding ?x)))))
