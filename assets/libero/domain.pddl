; The one domain for every LIBERO task. hwm writes its problem from the BDDL file.
; A mover is a drawer, a door or a knob. A knob that is turned on counts as open.
(define (domain libero)
  (:requirements :adl :derived-predicates)
  (:types thing mover - place)
  (:predicates
    (on-table ?x - thing) (on ?x - thing ?y - place) (in ?x - thing ?y - place)
    (open ?m - mover) (closed ?m - mover) (shut-by-hand ?m - mover)
    (may-go-on ?x - thing ?y - place) (may-go-in ?x - thing ?y - place)
    (behind ?y - place ?m - mover)
    (free ?x - thing))

  (:derived (free ?x - thing) (and
    (forall (?z - thing) (and (not (on ?z ?x)) (not (in ?z ?x))))
    (forall (?y - place ?m - mover) (imply (and (behind ?y ?m) (in ?x ?y)) (open ?m)))))

  ; Whether a thing is carried or pushed is left to the skills.
  (:action put-on
    :parameters (?x - thing ?y - place)
    :precondition (and (free ?x) (may-go-on ?x ?y))
    :effect (and
      (on ?x ?y) (not (on-table ?x))
      (forall (?z - place) (and (not (on ?x ?z)) (not (in ?x ?z))))))

  (:action put-in
    :parameters (?x - thing ?y - place)
    :precondition (and
      (free ?x) (may-go-in ?x ?y)
      (forall (?m - mover) (imply (behind ?y ?m) (open ?m))))
    :effect (and
      (in ?x ?y) (not (on-table ?x))
      (forall (?z - place) (and (not (on ?x ?z)) (not (in ?x ?z))))))

  (:action put-aside
    :parameters (?x - thing)
    :precondition (free ?x)
    :effect (and
      (on-table ?x) (not (on-table ?x))
      (forall (?z - place) (and (not (on ?x ?z)) (not (in ?x ?z))))))

  (:action open
    :parameters (?m - mover)
    :precondition (not (open ?m))
    :effect (and (open ?m) (not (closed ?m))))

  (:action close
    :parameters (?m - mover)
    :precondition (not (closed ?m))
    :effect (and (closed ?m) (not (open ?m)) (shut-by-hand ?m))))
