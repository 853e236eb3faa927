; Closing time: put both stools on the table with their legs in the air, so that the floor can be mopped.
(define (domain stools-up-for-mopping)
  (:requirements :strips :typing :adl)
  (:types stool table)
  (:predicates (on-floor ?s - stool) (put-up ?s - stool ?t - table))

  (:action put-up
    :parameters (?s - stool ?t - table)
    :precondition (and (on-floor ?s))
    :effect (and (put-up ?s ?t) (not (on-floor ?s))))
)
