; Get a gem from somewhere in a casket and leave the rest as it was. The gem is under a false bottom, on which two scent
; bottles stand.
(define (domain false-bottom)
  (:requirements :strips :typing :adl)
  (:types gem trinket panel casket mat)
  (:predicates (within ?g - gem ?c - casket) (shown ?g - gem ?m - mat) (rests ?t - trinket ?p - panel)
    (aside ?t - trinket) (seated ?p - panel) (lifted ?p - panel))

  (:action retrieve
    :parameters (?g - gem ?c - casket ?m - mat)
    :precondition (and (within ?g ?c))
    :effect (and (shown ?g ?m) (not (within ?g ?c))))

  (:action set-aside
    :parameters (?t - trinket ?p - panel)
    :precondition (and (rests ?t ?p))
    :effect (and (aside ?t) (not (rests ?t ?p))))

  (:action put-back
    :parameters (?t - trinket ?p - panel)
    :precondition (and (aside ?t))
    :effect (and (rests ?t ?p) (not (aside ?t))))

  (:action lift
    :parameters (?p - panel)
    :precondition (and (seated ?p))
    :effect (and (lifted ?p) (not (seated ?p))))

  (:action seat
    :parameters (?p - panel)
    :precondition (and (lifted ?p))
    :effect (and (seated ?p) (not (lifted ?p))))
)
