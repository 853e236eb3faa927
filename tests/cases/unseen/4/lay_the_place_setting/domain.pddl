(define (domain dining)
  (:requirements :strips :typing :negative-preconditions)
  (:types fork knife glass - item plate)
  (:predicates (left ?i - item ?p - plate) (right ?i - item ?p - plate) (beyond ?i - item ?p - plate))

  (:action lay-fork
    :parameters (?f - fork ?p - plate)
    :precondition (and (not (left ?f ?p)))
    :effect (and (left ?f ?p) (not (right ?f ?p))))

  (:action lay-knife
    :parameters (?k - knife ?p - plate)
    :precondition (and (not (right ?k ?p)))
    :effect (and (right ?k ?p) (not (left ?k ?p))))

  (:action set-glass
    :parameters (?g - glass ?p - plate)
    :precondition (and (not (beyond ?g ?p)))
    :effect (and (beyond ?g ?p) (not (left ?g ?p))))
)
