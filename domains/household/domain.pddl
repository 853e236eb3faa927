; Tidying up: things go into a basket, a tray or a cabinet's drawer, or on top of the cabinet.
(define (domain household)
  (:requirements :strips :typing :negative-preconditions)
  (:types
    basket tray - container
    container cabinet - receptacle
    can carton bottle bowl packet - item)
  (:predicates
    (in ?i - item ?r - receptacle)
    (on ?i - item ?c - cabinet)
    (opened ?c - cabinet)
    (closed ?c - cabinet)
    (on-table ?i - item)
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

  (:action place-in
    :parameters (?i - item ?c - container)
    :precondition (holding ?i)
    :effect (and (in ?i ?c) (hand-empty) (not (holding ?i))))

  (:action take-out
    :parameters (?i - item ?c - container)
    :precondition (and (hand-empty) (in ?i ?c))
    :effect (and (holding ?i) (not (hand-empty)) (not (in ?i ?c))))

  (:action place-in-drawer
    :parameters (?i - item ?c - cabinet)
    :precondition (and (holding ?i) (opened ?c))
    :effect (and (in ?i ?c) (hand-empty) (not (holding ?i))))

  (:action take-from-drawer
    :parameters (?i - item ?c - cabinet)
    :precondition (and (hand-empty) (in ?i ?c) (opened ?c))
    :effect (and (holding ?i) (not (hand-empty)) (not (in ?i ?c))))

  (:action place-on
    :parameters (?i - item ?c - cabinet)
    :precondition (holding ?i)
    :effect (and (on ?i ?c) (hand-empty) (not (holding ?i))))

  (:action take-off
    :parameters (?i - item ?c - cabinet)
    :precondition (and (hand-empty) (on ?i ?c))
    :effect (and (holding ?i) (not (hand-empty)) (not (on ?i ?c))))

  (:action open
    :parameters (?c - cabinet)
    :precondition (and (hand-empty) (not (opened ?c)))
    :effect (and (opened ?c) (not (closed ?c))))

  (:action close
    :parameters (?c - cabinet)
    :precondition (and (hand-empty) (not (closed ?c)))
    :effect (and (closed ?c) (not (opened ?c)))))
