; Put every part into the rack. The domain does not know how tight the fit is.
(define (domain packing)
  (:requirements :strips :typing)
  (:types item container)
  (:constants rack - container)
  (:predicates
    (in ?i - item ?c - container)
    (on-table ?i - item)
    (holding ?i - item)
    (hand-empty))

  ; From anywhere: a part starts a little above the table, and so on nothing.
  (:action pick
    :parameters (?i - item)
    :precondition (hand-empty)
    :effect (and (holding ?i) (not (hand-empty)) (not (on-table ?i)) (not (in ?i rack))))

  (:action put-down
    :parameters (?i - item)
    :precondition (holding ?i)
    :effect (and (on-table ?i) (hand-empty) (not (holding ?i))))

  (:action pack
    :parameters (?i - item)
    :precondition (holding ?i)
    :effect (and (in ?i rack) (hand-empty) (not (holding ?i)))))
