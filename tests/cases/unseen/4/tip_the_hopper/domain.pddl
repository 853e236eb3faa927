(define (domain tipper)
  (:requirements :strips :typing)
  (:types load hopper crate)
  (:predicates (loaded ?l - load ?h - hopper) (delivered ?l - load ?c - crate) (raised ?h - hopper) (lowered ?h - hopper))

  (:action tip
    :parameters (?h - hopper ?l - load ?c - crate)
    :precondition (and (lowered ?h) (loaded ?l ?h))
    :effect (and (raised ?h) (delivered ?l ?c) (not (lowered ?h)) (not (loaded ?l ?h))))

  (:action lower
    :parameters (?h - hopper)
    :precondition (and (raised ?h))
    :effect (and (lowered ?h) (not (raised ?h))))
)
