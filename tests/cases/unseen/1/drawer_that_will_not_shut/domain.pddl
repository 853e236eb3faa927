(define (domain bathroom)
  (:requirements :strips :typing)
  (:types toiletry storage)
  (:predicates
    (inside ?t - toiletry ?s - storage)
    (is-open ?s - storage)
    (is-closed ?s - storage))

  (:action close
    :parameters (?s - storage)
    :precondition (is-open ?s)
    :effect (and (is-closed ?s) (not (is-open ?s))))
)
