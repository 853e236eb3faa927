(define (domain sideboard)
  (:requirements :strips :typing)
  (:types utensil storage cloth)
  (:predicates
    (kept ?u - utensil ?s - storage)
    (opened ?s - storage)
    (shut ?s - storage)
    (laid-out ?u - utensil ?c - cloth))

  (:action open
    :parameters (?s - storage)
    :precondition (shut ?s)
    :effect (and (opened ?s) (not (shut ?s))))

  (:action take-out
    :parameters (?u - utensil ?s - storage ?c - cloth)
    :precondition (and (opened ?s) (kept ?u ?s))
    :effect (and (laid-out ?u ?c) (not (kept ?u ?s))))
)
