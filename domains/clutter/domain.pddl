; Fetch one item. The domain does not know that its neighbours may be in the way.
(define (domain clutter)
  (:requirements :strips :typing)
  (:types target post - item
          pad)
  (:predicates
    (on ?i - item ?p - pad)
    (clear ?p - pad)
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

  (:action place
    :parameters (?i - item ?p - pad)
    :precondition (and (holding ?i) (clear ?p))
    :effect (and (on ?i ?p) (hand-empty) (not (holding ?i)) (not (clear ?p))))

  (:action take
    :parameters (?i - item ?p - pad)
    :precondition (and (hand-empty) (on ?i ?p))
    :effect (and (holding ?i) (clear ?p) (not (hand-empty)) (not (on ?i ?p)))))
