(define (domain assembly)
  (:requirements :strips :typing :equality :negative-preconditions)
  (:types arm part - object shaft ring - part)
  (:predicates (empty ?a - arm) (in-hand ?a - arm ?p - part) (on-bench ?p - part) (fitted ?r - ring ?s - shaft))

  (:action grasp
    :parameters (?a - arm ?p - part)
    :precondition (and (empty ?a) (on-bench ?p))
    :effect (and (in-hand ?a ?p) (not (empty ?a)) (not (on-bench ?p))))

  (:action fit
    :parameters (?a ?b - arm ?r - ring ?s - shaft)
    :precondition (and (in-hand ?a ?r) (in-hand ?b ?s) (not (= ?a ?b)))
    :effect (and (fitted ?r ?s) (empty ?a) (not (in-hand ?a ?r))))
)
