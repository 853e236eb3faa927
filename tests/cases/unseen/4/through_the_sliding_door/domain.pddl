(define (domain pantry)
  (:requirements :strips :typing)
  (:types room door item furniture)
  (:predicates (robot-at ?r - room) (joins ?d - door ?a ?b - room) (stands-in ?f - furniture ?r - room)
    (open ?d - door) (shut ?d - door) (on ?i - item ?f - furniture) (carrying ?i - item) (free))

  (:action slide-open
    :parameters (?d - door ?a ?b - room)
    :precondition (and (robot-at ?a) (joins ?d ?a ?b) (shut ?d) (free))
    :effect (and (open ?d) (not (shut ?d))))

  (:action go
    :parameters (?a ?b - room ?d - door)
    :precondition (and (robot-at ?a) (joins ?d ?a ?b) (open ?d))
    :effect (and (robot-at ?b) (not (robot-at ?a))))

  (:action take
    :parameters (?i - item ?f - furniture ?r - room)
    :precondition (and (robot-at ?r) (stands-in ?f ?r) (on ?i ?f) (free))
    :effect (and (carrying ?i) (not (free)) (not (on ?i ?f))))

  (:action put
    :parameters (?i - item ?f - furniture ?r - room)
    :precondition (and (robot-at ?r) (stands-in ?f ?r) (carrying ?i))
    :effect (and (on ?i ?f) (free) (not (carrying ?i))))
)
