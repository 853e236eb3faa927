; Build a small lamp: take parts out of a chest, assemble them on the jig, test it, and sweep up the scrap.
(define (domain workbench)
  (:requirements :strips :typing :negative-preconditions)
  (:types part scrap - piece
          jig chest skip switch)
  (:predicates
    (lying ?x - piece)
    (stored ?x - part ?c - chest)
    (ajar ?c - chest)
    (seated ?x - part ?j - jig)
    (fitted ?x - part ?y - part)
    (bare ?x - part)
    (vacant ?j - jig)
    (mounted ?x - part)
    (binned ?x - scrap ?s - skip)
    (tested ?x - part))

  (:action pull-out
    :parameters (?c - chest)
    :precondition (not (ajar ?c))
    :effect (ajar ?c))

  (:action slide-in
    :parameters (?c - chest)
    :precondition (ajar ?c)
    :effect (not (ajar ?c)))

  (:action seat
    :parameters (?x - part ?j - jig)
    :precondition (and (lying ?x) (bare ?x) (vacant ?j))
    :effect (and (seated ?x ?j) (mounted ?x) (not (lying ?x)) (not (vacant ?j))))

  (:action fit
    :parameters (?x - part ?y - part)
    :precondition (and (lying ?x) (bare ?x) (mounted ?y) (bare ?y))
    :effect (and (fitted ?x ?y) (mounted ?x) (not (lying ?x)) (not (bare ?y))))

  (:action fit-from
    :parameters (?x - part ?c - chest ?y - part)
    :precondition (and (stored ?x ?c) (ajar ?c) (mounted ?y) (bare ?y))
    :effect (and (fitted ?x ?y) (mounted ?x) (not (stored ?x ?c)) (not (bare ?y))))

  (:action discard
    :parameters (?x - scrap ?s - skip)
    :precondition (lying ?x)
    :effect (and (binned ?x ?s) (not (lying ?x))))

  (:action test
    :parameters (?x - part ?w - switch)
    :precondition (mounted ?x)
    :effect (tested ?x)))
