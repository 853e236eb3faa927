; Couple a toy trailer to its tractor: the pin is to go through the eye of the drawbar and into the hitch. The trailer
; stands askew, some way off.
(define (domain hitch-the-trailer)
  (:requirements :strips :typing :adl)
  (:types trailer tractor pin)
  (:predicates (spare ?p - pin) (coupled ?t - trailer ?c - tractor ?p - pin))

  (:action couple
    :parameters (?t - trailer ?c - tractor ?p - pin)
    :precondition (and (spare ?p))
    :effect (and (coupled ?t ?c ?p) (not (spare ?p))))
)
