(define (domain dice-game)
  (:requirements :strips :typing)
  (:types die cup arena mat)
  (:predicates
    (loaded ?d - die ?c - cup)
    (cast ?d - die ?a - arena)
    (parked ?c - cup ?m - mat))

  (:action roll
    :parameters (?d - die ?c - cup ?a - arena)
    :precondition (loaded ?d ?c)
    :effect (and (cast ?d ?a) (not (loaded ?d ?c))))
)
