; Lean two boards against each other as an A, the first storey of a house of cards. Neither stands in its place without
; the other.
(define (domain house-of-cards)
  (:requirements :strips :typing :adl)
  (:types board place)
  (:predicates (flat ?b - board) (leans ?b - board ?p - place) (facing ?p ?q - place))

  (:action pitch
    :parameters (?a ?b - board ?p ?q - place)
    :precondition (and (flat ?a) (flat ?b) (not (= ?a ?b)) (facing ?p ?q))
    :effect (and (leans ?a ?p) (leans ?b ?q) (not (flat ?a)) (not (flat ?b))))
)
