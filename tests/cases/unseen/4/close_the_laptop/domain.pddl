(define (domain desk)
  (:requirements :strips :typing :adl)
  (:types gadget laptop screen dish)
  (:predicates (lies-on ?g - gadget ?l - laptop) (kept ?g - gadget ?d - dish) (up ?s - screen) (down ?s - screen))

  (:action put-away
    :parameters (?g - gadget ?l - laptop ?d - dish)
    :precondition (and (lies-on ?g ?l))
    :effect (and (kept ?g ?d) (not (lies-on ?g ?l))))

  (:action fold
    :parameters (?s - screen ?l - laptop)
    :precondition (and (up ?s) (forall (?g - gadget) (not (lies-on ?g ?l))))
    :effect (and (down ?s) (not (up ?s))))
)
