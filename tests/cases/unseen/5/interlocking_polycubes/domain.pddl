; Build a 3 x 2 x 2 brick in a snug tray from three polycubes. They go in in only one order, and one has to be stood on
; edge.
(define (domain interlocking-polycubes)
  (:requirements :strips :typing :adl)
  (:types piece place)
  (:predicates (loose ?p - piece) (belongs ?p - piece ?l - place) (fitted ?p - piece ?l - place))

  (:action fit
    :parameters (?p - piece ?l - place)
    :precondition (and (loose ?p) (belongs ?p ?l))
    :effect (and (fitted ?p ?l) (not (loose ?p))))
)
