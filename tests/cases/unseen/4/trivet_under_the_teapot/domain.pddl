(define (domain teatime)
  (:requirements :strips :negative-preconditions)
  (:predicates (gripper ?g) (free ?g) (carry ?x ?g) (on ?x ?y) (clear ?x) (movable ?x) (aloft ?x) (may-rest ?x ?y))

  (:action lift
    :parameters (?g ?x ?y)
    :precondition (and (gripper ?g) (free ?g) (movable ?x) (on ?x ?y) (clear ?x))
    :effect (and (carry ?x ?g) (aloft ?x) (clear ?y) (not (on ?x ?y)) (not (free ?g))))

  (:action set
    :parameters (?g ?x ?y)
    :precondition (and (carry ?x ?g) (may-rest ?x ?y) (clear ?y) (not (aloft ?y)))
    :effect (and (on ?x ?y) (free ?g) (not (clear ?y)) (not (carry ?x ?g)) (not (aloft ?x))))
)
