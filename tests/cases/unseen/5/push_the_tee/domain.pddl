; Push-T: bring a T-shaped slab, too wide to grasp anywhere, to a marked place and heading. It starts turned by about
; 110 degrees.
(define (domain push-the-tee)
  (:requirements :strips :typing :adl)
  (:types slab mark)
  (:predicates (astray ?s - slab) (aligned ?s - slab ?m - mark))

  (:action align
    :parameters (?s - slab ?m - mark)
    :precondition (and (astray ?s))
    :effect (and (aligned ?s ?m) (not (astray ?s))))
)
