; Mixed shapes go into bins. A crate is too wide for the fingers, so it has no pick action.
(define (domain sorting)
  (:requirements :strips :typing)
  (:types item crate - thing
          bin dock)
  (:predicates
    (in ?i - item ?b - bin)
    (on ?c - crate ?d - dock)
    (on-table ?i - thing)
    (holding ?i - item)
    (hand-empty))

  (:action pick
    :parameters (?i - item)
    :precondition (and (hand-empty) (on-table ?i))
    :effect (and (holding ?i) (not (hand-empty)) (not (on-table ?i))))

  (:action put-down
    :parameters (?i - item)
    :precondition (holding ?i)
    :effect (and (on-table ?i) (hand-empty) (not (holding ?i))))

  (:action drop-in
    :parameters (?i - item ?b - bin)
    :precondition (holding ?i)
    :effect (and (in ?i ?b) (hand-empty) (not (holding ?i))))

  (:action take-out
    :parameters (?i - item ?b - bin)
    :precondition (and (hand-empty) (in ?i ?b))
    :effect (and (holding ?i) (not (hand-empty)) (not (in ?i ?b))))

  (:action push
    :parameters (?c - crate ?d - dock)
    :precondition (and (hand-empty) (on-table ?c))
    :effect (and (on ?c ?d) (not (on-table ?c)))))
