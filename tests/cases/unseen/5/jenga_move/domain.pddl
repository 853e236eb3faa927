; Make a Jenga move: take the loose middle block out of the second layer and lay it on top. The rest of the tower is to
; stand as it does.
(define (domain jenga-move)
  (:requirements :strips :typing :adl)
  (:types block slot)
  (:predicates (sits ?b - block ?s - slot) (filled ?s - slot))

  (:action move
    :parameters (?b - block ?from ?to - slot)
    :precondition (and (sits ?b ?from) (not (filled ?to)))
    :effect (and (sits ?b ?to) (filled ?to) (not (sits ?b ?from)) (not (filled ?from))))
)
