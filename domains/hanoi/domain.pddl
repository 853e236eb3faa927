; The Towers of Hanoi. A move names no hand: hwm grasps the disc and sets it down.
(define (domain hanoi)
  (:requirements :strips :typing)
  (:types disc peg - support)
  (:predicates
    (on ?d - disc ?s - support)
    (clear ?s - support)
    (wider ?s - support ?d - disc))

  (:action move
    :parameters (?d - disc ?from ?to - support)
    :precondition (and (on ?d ?from) (clear ?d) (clear ?to) (wider ?to ?d))
    :effect (and (on ?d ?to) (clear ?from) (not (on ?d ?from)) (not (clear ?to)))))
