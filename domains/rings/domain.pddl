(define (domain rings)
  (:requirements :adl)
  (:types ring peg)
  (:predicates (at ?r - ring ?p - peg) (smaller ?a ?b - ring))

  ; A ring may leave a peg, or join one, only if no smaller ring is there.
  (:action move
    :parameters (?r - ring ?from ?to - peg)
    :precondition (and (at ?r ?from) (not (= ?from ?to))
                       (forall (?s - ring) (imply (smaller ?s ?r) (and (not (at ?s ?from)) (not (at ?s ?to))))))
    :effect (and (at ?r ?to) (not (at ?r ?from)))))
