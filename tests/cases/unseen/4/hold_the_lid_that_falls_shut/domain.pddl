(define (domain chest)
  (:requirements :strips :typing :adl)
  (:types hand lid item chest mat)
  (:predicates (free ?h - hand) (props ?h - hand ?l - lid) (grips ?h - hand ?i - item) (up ?l - lid) (down ?l - lid)
    (inside ?i - item ?c - chest) (on ?i - item ?m - mat))

  (:action raise
    :parameters (?h - hand ?l - lid)
    :precondition (and (free ?h) (down ?l))
    :effect (and (props ?h ?l) (up ?l) (not (down ?l)) (not (free ?h))))

  (:action take-out
    :parameters (?h - hand ?i - item ?c - chest ?l - lid)
    :precondition (and (free ?h) (up ?l) (inside ?i ?c))
    :effect (and (grips ?h ?i) (not (free ?h)) (not (inside ?i ?c))))

  (:action set-down
    :parameters (?h - hand ?i - item ?m - mat)
    :precondition (and (grips ?h ?i))
    :effect (and (on ?i ?m) (free ?h) (not (grips ?h ?i))))

  (:action lower
    :parameters (?h - hand ?l - lid)
    :precondition (and (props ?h ?l) (forall (?g - hand ?i - item) (not (grips ?g ?i))))
    :effect (and (down ?l) (free ?h) (not (up ?l)) (not (props ?h ?l))))
)
