(define (domain hook-world)
  (:requirements :strips :typing)
  (:types goods tool - movable movable container zone)
  (:predicates
    (holding ?x - movable)
    (handempty)
    (within ?g - goods ?z - zone)
    (packed ?g - goods ?c - container)
    (down ?x - movable))

  (:action pick-tool
    :parameters (?t - tool)
    :precondition (and (handempty) (down ?t))
    :effect (and (holding ?t) (not (handempty)) (not (down ?t))))

  (:action pull
    :parameters (?g - goods ?t - tool ?z - zone)
    :precondition (and (holding ?t) (down ?g))
    :effect (within ?g ?z))

  (:action drop-tool
    :parameters (?t - tool)
    :precondition (holding ?t)
    :effect (and (handempty) (down ?t) (not (holding ?t))))

  (:action pack
    :parameters (?g - goods ?z - zone ?c - container)
    :precondition (and (handempty) (within ?g ?z))
    :effect (and (packed ?g ?c) (not (within ?g ?z)) (not (down ?g))))
)
