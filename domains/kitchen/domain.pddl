; Each dish is washed in the sink, cooked on the stove and served on a plate.
(define (domain kitchen)
  (:requirements :strips :typing :negative-preconditions)
  (:types sink stove plate - place
          dish cupboard knob)
  (:predicates
    (on ?d - dish ?p - place)
    (clear ?p - place)
    (in ?d - dish ?c - cupboard)
    (opened ?c - cupboard)
    (closed ?c - cupboard)
    (controls ?k - knob ?s - stove)
    (washed ?d - dish)
    (cooked ?d - dish)
    (on-table ?d - dish)
    (holding ?d - dish)
    (hand-empty))

  (:action pick
    :parameters (?d - dish)
    :precondition (and (hand-empty) (on-table ?d))
    :effect (and (holding ?d) (not (hand-empty)) (not (on-table ?d))))

  (:action put-down
    :parameters (?d - dish)
    :precondition (holding ?d)
    :effect (and (on-table ?d) (hand-empty) (not (holding ?d))))

  (:action place
    :parameters (?d - dish ?p - place)
    :precondition (and (holding ?d) (clear ?p))
    :effect (and (on ?d ?p) (hand-empty) (not (holding ?d)) (not (clear ?p))))

  (:action take
    :parameters (?d - dish ?p - place)
    :precondition (and (hand-empty) (on ?d ?p))
    :effect (and (holding ?d) (clear ?p) (not (hand-empty)) (not (on ?d ?p))))

  (:action fetch
    :parameters (?d - dish ?c - cupboard)
    :precondition (and (hand-empty) (in ?d ?c) (opened ?c))
    :effect (and (holding ?d) (not (hand-empty)) (not (in ?d ?c))))

  (:action open
    :parameters (?c - cupboard)
    :precondition (and (hand-empty) (not (opened ?c)))
    :effect (and (opened ?c) (not (closed ?c))))

  (:action close
    :parameters (?c - cupboard)
    :precondition (and (hand-empty) (not (closed ?c)))
    :effect (and (closed ?c) (not (opened ?c))))

  (:action wash
    :parameters (?d - dish ?s - sink)
    :precondition (on ?d ?s)
    :effect (washed ?d))

  (:action cook
    :parameters (?d - dish ?s - stove ?k - knob)
    :precondition (and (hand-empty) (washed ?d) (on ?d ?s) (controls ?k ?s))
    :effect (cooked ?d)))
