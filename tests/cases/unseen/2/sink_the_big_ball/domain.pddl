(define (domain crazy-golf)
  (:requirements :strips :typing :negative-preconditions)
  (:types sphere cup)
  (:predicates
    (holed ?b - sphere ?h - cup))

  (:action putt
    :parameters (?b - sphere ?h - cup)
    :precondition (not (holed ?b ?h))
    :effect (holed ?b ?h))
)
