; Get a gumball from a dispenser into a cup, and serve it. Under the spout is a steep ridge, on which no cup will stand.
(define (domain cup-under-the-spout)
  (:requirements :strips :typing :adl)
  (:types hand cup sweet gate mat)
  (:predicates (free ?h - hand) (grips ?h - hand ?c - cup) (waiting ?c - cup) (stocked ?s - sweet ?g - gate)
    (filled ?c - cup ?s - sweet) (shut ?g - gate) (drawn ?g - gate) (served ?c - cup ?m - mat))

  (:action take
    :parameters (?h - hand ?c - cup)
    :precondition (and (free ?h) (waiting ?c))
    :effect (and (grips ?h ?c) (not (free ?h)) (not (waiting ?c))))

  (:action dispense
    :parameters (?h ?o - hand ?c - cup ?s - sweet ?g - gate)
    :precondition (and (grips ?h ?c) (free ?o) (stocked ?s ?g) (shut ?g))
    :effect (and (drawn ?g) (filled ?c ?s) (not (shut ?g)) (not (stocked ?s ?g))))

  (:action serve
    :parameters (?h - hand ?c - cup ?m - mat)
    :precondition (and (grips ?h ?c))
    :effect (and (served ?c ?m) (free ?h) (not (grips ?h ?c))))
)
