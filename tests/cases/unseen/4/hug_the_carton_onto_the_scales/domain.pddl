(define (domain post-office)
  (:requirements :strips :typing)
  (:types parcel scales)
  (:predicates (waiting ?p - parcel) (on-scales ?p - parcel ?s - scales))

  (:action weigh
    :parameters (?p - parcel ?s - scales)
    :precondition (and (waiting ?p))
    :effect (and (on-scales ?p ?s) (not (waiting ?p))))
)
