(define (domain pantry)
  (:requirements :strips :typing)
  (:types jar - item shelf basket - place knob cabinet)
  (:predicates (at ?i - item ?p - place) (down ?i - item) (gripped ?i - item) (idle)
               (shut ?c - cabinet) (rung ?k - knob))
  (:action lift
    :parameters (?i - item)
    :precondition (and (idle) (down ?i))
    :effect (and (gripped ?i) (not (idle)) (not (down ?i))))
  (:action stow
    :parameters (?i - item ?p - place)
    :precondition (gripped ?i)
    :effect (and (at ?i ?p) (idle) (not (gripped ?i))))
  (:action shut
    :parameters (?c - cabinet)
    :precondition (idle)
    :effect (shut ?c))
  (:action ring
    :parameters (?k - knob)
    :precondition (idle)
    :effect (rung ?k)))
