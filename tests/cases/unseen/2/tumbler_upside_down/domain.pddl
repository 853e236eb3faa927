(define (domain washing-up)
  (:requirements :strips :typing)
  (:types glass mat)
  (:predicates
    (held ?g - glass)
    (free)
    (draining ?g - glass ?m - mat))

  (:action lift
    :parameters (?g - glass)
    :precondition (free)
    :effect (and (held ?g) (not (free))))

  (:action set-inverted
    :parameters (?g - glass ?m - mat)
    :precondition (held ?g)
    :effect (and (draining ?g ?m) (free) (not (held ?g))))
)
