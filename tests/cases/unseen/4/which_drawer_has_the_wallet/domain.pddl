(define (domain search)
  (:requirements :strips)
  (:predicates (drawer ?d) (surface ?s) (in ?x ?d) (on ?x ?s) (opened ?d) (closed ?d))

  (:action open-drawer
    :parameters (?d)
    :precondition (and (drawer ?d) (closed ?d))
    :effect (and (opened ?d) (not (closed ?d))))

  (:action close-drawer
    :parameters (?d)
    :precondition (and (drawer ?d) (opened ?d))
    :effect (and (closed ?d) (not (opened ?d))))

  (:action fetch
    :parameters (?x ?d ?s)
    :precondition (and (in ?x ?d) (opened ?d) (surface ?s))
    :effect (and (on ?x ?s) (not (in ?x ?d))))
)
