; The one domain for every KinDER task. hwm writes its problem from the task's goal.
; Whether a thing is carried, pushed or thrown is left to the skills and the optimiser, and so is where to stand.
(define (domain kinder)
  (:requirements :adl)
  (:types thing surface room area - object  drawer - room)
  (:predicates
    (on ?x - thing ?s - surface) (in ?x - thing ?r - room) (holding ?x - thing)
    (open ?d - drawer) (level ?s - surface) (base-in ?a - area)
    (may-go-on ?x - thing ?s - surface) (may-go-in ?x - thing ?r - room) (may-hold ?x - thing)
    (over ?r - room ?s - surface))

  (:action put-on
    :parameters (?x - thing ?s - surface)
    :precondition (and (may-go-on ?x ?s) (not (holding ?x)))
    :effect (and
      (on ?x ?s)
      (forall (?other - surface) (not (on ?x ?other))) (forall (?r - room) (not (in ?x ?r)))))

  (:action put-in
    :parameters (?x - thing ?r - room)
    :precondition (and (may-go-in ?x ?r) (forall (?d - drawer) (imply (= ?d ?r) (open ?d))))
    :effect (and
      (in ?x ?r)
      (forall (?s - surface) (and (not (on ?x ?s)) (when (over ?r ?s) (on ?x ?s))))
      (forall (?other - room) (not (in ?x ?other)))))

  (:action take
    :parameters (?x - thing)
    :precondition (may-hold ?x)
    :effect (and
      (holding ?x)
      (forall (?s - surface) (not (on ?x ?s))) (forall (?r - room) (not (in ?x ?r)))))

  (:action open
    :parameters (?d - drawer)
    :precondition (not (open ?d))
    :effect (open ?d))

  (:action drive
    :parameters (?a - area)
    :precondition (not (base-in ?a))
    :effect (base-in ?a)))
