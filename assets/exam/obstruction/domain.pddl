; Put the block on the region. The domain does not know that anything may be in the way.
(define (domain obstruction)
  (:requirements :strips :typing)
  (:types block obstruction - item
          region)
  (:constants target_region - region)
  (:predicates
    (on ?i - item ?r - region)
    (on-table ?i - item)
    (holding ?i - item)
    (hand-empty))

  ; From anywhere: an obstruction may hang over the region's edge, and so be on neither it nor the table.
  (:action pick
    :parameters (?i - item)
    :precondition (hand-empty)
    :effect (and (holding ?i) (not (hand-empty)) (not (on-table ?i)) (not (on ?i target_region))))

  (:action put-down
    :parameters (?i - item)
    :precondition (holding ?i)
    :effect (and (on-table ?i) (hand-empty) (not (holding ?i))))

  (:action place
    :parameters (?i - block)
    :precondition (holding ?i)
    :effect (and (on ?i target_region) (hand-empty) (not (holding ?i)))))
