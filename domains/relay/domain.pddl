; Each hand serves its own side of the table, so what has to cross goes from one hand to the other.
(define (domain relay)
  (:requirements :strips :typing)
  (:types hand thing station)
  (:constants left right - hand)
  (:predicates (on ?x - thing ?s - station) (holding ?h - hand ?x - thing) (free ?h - hand)
               (serves ?h - hand ?s - station))

  (:action take
    :parameters (?h - hand ?x - thing ?s - station)
    :precondition (and (serves ?h ?s) (on ?x ?s) (free ?h))
    :effect (and (holding ?h ?x) (not (on ?x ?s)) (not (free ?h))))

  (:action pass
    :parameters (?from ?to - hand ?x - thing)
    :precondition (and (holding ?from ?x) (free ?to))
    :effect (and (holding ?to ?x) (free ?from) (not (holding ?from ?x)) (not (free ?to))))

  (:action put
    :parameters (?h - hand ?x - thing ?s - station)
    :precondition (and (serves ?h ?s) (holding ?h ?x))
    :effect (and (on ?x ?s) (free ?h) (not (holding ?h ?x)))))
