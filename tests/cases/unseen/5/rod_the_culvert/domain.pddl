; Clear a plug from the middle of a 30 cm culvert and put it in the bin. Each of the three drain rods is too short to
; reach it.
(define (domain rod-the-culvert)
  (:requirements :strips :typing :adl)
  (:types plug bin)
  (:predicates (blocking ?p - plug) (binned ?p - plug ?b - bin))

  (:action clear
    :parameters (?p - plug ?b - bin)
    :precondition (and (blocking ?p))
    :effect (and (binned ?p ?b) (not (blocking ?p))))
)
