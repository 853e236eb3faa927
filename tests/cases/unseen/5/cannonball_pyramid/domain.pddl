; Pile five polished balls into a pyramid on the mat. The lower four roll apart under the fifth unless something hems
; them in.
(define (domain cannonball-pyramid)
  (:requirements :strips :typing :adl)
  (:types ball crate mat)
  (:predicates (stored ?b - ball ?c - crate) (laid ?b - ball ?m - mat) (crowns ?b - ball) (lower ?b - ball))

  (:action lay
    :parameters (?b - ball ?c - crate ?m - mat)
    :precondition (and (stored ?b ?c) (lower ?b))
    :effect (and (laid ?b ?m) (not (stored ?b ?c))))

  (:action crown
    :parameters (?b - ball ?c - crate ?m - mat)
    :precondition (and (stored ?b ?c) (forall (?o - ball) (imply (lower ?o) (laid ?o ?m))))
    :effect (and (crowns ?b) (not (stored ?b ?c))))
)
