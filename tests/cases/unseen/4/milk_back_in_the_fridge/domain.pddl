(define (domain kitchen)
  (:requirements :strips :typing :negative-preconditions)
  (:types food surface appliance)
  (:predicates (on ?f - food ?s - surface) (in ?f - food ?a - appliance) (is-open ?a - appliance) (holding ?f - food) (handempty))

  (:action open
    :parameters (?a - appliance)
    :precondition (and (handempty) (not (is-open ?a)))
    :effect (and (is-open ?a)))

  (:action close
    :parameters (?a - appliance)
    :precondition (and (handempty) (is-open ?a))
    :effect (and (not (is-open ?a))))

  (:action pick
    :parameters (?f - food ?s - surface)
    :precondition (and (handempty) (on ?f ?s))
    :effect (and (holding ?f) (not (handempty)) (not (on ?f ?s))))

  (:action store
    :parameters (?f - food ?a - appliance)
    :precondition (and (holding ?f) (is-open ?a))
    :effect (and (in ?f ?a) (handempty) (not (holding ?f))))
)
