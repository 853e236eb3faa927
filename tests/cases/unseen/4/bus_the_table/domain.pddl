(define (domain bussing)
  (:requirements :strips :typing)
  (:types cup caddy - portable furniture)
  (:predicates (on ?p - portable ?f - furniture) (packed ?c - cup ?k - caddy))

  (:action pack
    :parameters (?c - cup ?k - caddy ?f - furniture)
    :precondition (and (on ?c ?f) (on ?k ?f))
    :effect (and (packed ?c ?k) (not (on ?c ?f))))

  (:action carry
    :parameters (?k - caddy ?from ?to - furniture)
    :precondition (and (on ?k ?from))
    :effect (and (on ?k ?to) (not (on ?k ?from))))
)
