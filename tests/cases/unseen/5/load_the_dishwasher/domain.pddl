; Load two cups into a dishwasher with a drop-down door and a pull-out rack, and shut it.
(define (domain load-the-dishwasher)
  (:requirements :strips :typing :adl)
  (:types cup door rack)
  (:predicates (dirty ?c - cup) (racked ?c - cup ?r - rack) (down ?d - door) (up ?d - door) (drawn ?r - rack)
    (home ?r - rack))

  (:action lower
    :parameters (?d - door)
    :precondition (and (up ?d))
    :effect (and (down ?d) (not (up ?d))))

  (:action draw
    :parameters (?r - rack ?d - door)
    :precondition (and (down ?d) (home ?r))
    :effect (and (drawn ?r) (not (home ?r))))

  (:action load
    :parameters (?c - cup ?r - rack)
    :precondition (and (dirty ?c) (drawn ?r))
    :effect (and (racked ?c ?r) (not (dirty ?c))))

  (:action slide-in
    :parameters (?r - rack)
    :precondition (and (drawn ?r))
    :effect (and (home ?r) (not (drawn ?r))))

  (:action raise
    :parameters (?d - door ?r - rack)
    :precondition (and (down ?d) (home ?r))
    :effect (and (up ?d) (not (down ?d))))
)
