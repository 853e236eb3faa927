; Lock a pill in a canister. The cap has a bayonet lug, and passes the mouth only when it is turned a quarter.
(define (domain bayonet-cap)
  (:requirements :strips :typing :adl)
  (:types cap pill canister)
  (:predicates (locked ?c - cap) (off ?c - cap) (loose ?p - pill) (inside ?p - pill ?k - canister))

  (:action uncap
    :parameters (?c - cap)
    :precondition (and (locked ?c))
    :effect (and (off ?c) (not (locked ?c))))

  (:action put-in
    :parameters (?p - pill ?k - canister ?c - cap)
    :precondition (and (loose ?p) (off ?c))
    :effect (and (inside ?p ?k) (not (loose ?p))))

  (:action recap
    :parameters (?c - cap)
    :precondition (and (off ?c))
    :effect (and (locked ?c) (not (off ?c))))
)
