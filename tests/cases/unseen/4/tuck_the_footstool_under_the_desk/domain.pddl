(define (domain office)
  (:requirements :strips :typing)
  (:types stool nook)
  (:predicates (tucked ?s - stool ?n - nook) (standing ?s - stool))

  (:action push-in
    :parameters (?s - stool ?n - nook)
    :precondition (and (standing ?s))
    :effect (and (tucked ?s ?n)))
)
