; Put a 4 kg stone on a plinth. It is too wide for a hand and too heavy for one arm, but has a hole through it, and a
; pole lies by.
(define (domain stone-on-a-carrying-pole)
  (:requirements :strips :typing :adl)
  (:types stone plinth)
  (:predicates (grounded ?s - stone) (set ?s - stone ?p - plinth))

  (:action hoist
    :parameters (?s - stone ?p - plinth)
    :precondition (and (grounded ?s))
    :effect (and (set ?s ?p) (not (grounded ?s))))
)
