; Put every item into the tray. The domain does not know how little room there is.
(define (domain packing)
  (:requirements :strips :typing)
  (:types item tray)
  (:predicates
    (in ?i - item ?t - tray)
    (on-table ?i - item)
    (holding ?i - item)
    (hand-empty))

  (:action pick
    :parameters (?i - item)
    :precondition (and (hand-empty) (on-table ?i))
    :effect (and (holding ?i) (not (hand-empty)) (not (on-table ?i))))

  (:action put-down
    :parameters (?i - item)
    :precondition (holding ?i)
    :effect (and (on-table ?i) (hand-empty) (not (holding ?i))))

  (:action pack
    :parameters (?i - item ?t - tray)
    :precondition (holding ?i)
    :effect (and (in ?i ?t) (hand-empty) (not (holding ?i))))

  (:action unpack
    :parameters (?i - item ?t - tray)
    :precondition (and (hand-empty) (in ?i ?t))
    :effect (and (holding ?i) (not (hand-empty)) (not (in ?i ?t)))))
