; Carry a 1.5 m curtain pole through a 0.9 m doorway and round the corner of a passage, and rest it on two wall
; brackets.
(define (domain curtain-pole-round-the-corner)
  (:requirements :strips :typing :adl)
  (:types pole bench bracket)
  (:predicates (lies ?p - pole ?b - bench) (mounted ?p - pole ?a ?b - bracket) (pair ?a ?b - bracket))

  (:action mount
    :parameters (?p - pole ?t - bench ?a ?b - bracket)
    :precondition (and (lies ?p ?t) (pair ?a ?b))
    :effect (and (mounted ?p ?a ?b) (not (lies ?p ?t))))
)
