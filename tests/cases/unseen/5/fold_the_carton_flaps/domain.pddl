; Pack a gift and fold all four flaps of the carton. The near and far flaps go under the other two, and one of those has
; been folded too early.
(define (domain fold-the-carton-flaps)
  (:requirements :strips :typing :adl)
  (:types item carton flap)
  (:predicates (out ?i - item) (packed ?i - item ?c - carton) (raised ?f - flap) (folded ?f - flap))

  (:action pack
    :parameters (?i - item ?c - carton)
    :precondition (and (out ?i) (exists (?f - flap) (raised ?f)))
    :effect (and (packed ?i ?c) (not (out ?i))))

  (:action fold
    :parameters (?f - flap)
    :precondition (and (raised ?f))
    :effect (and (folded ?f) (not (raised ?f))))

  (:action raise
    :parameters (?f - flap)
    :precondition (and (folded ?f))
    :effect (and (raised ?f) (not (folded ?f))))
)
