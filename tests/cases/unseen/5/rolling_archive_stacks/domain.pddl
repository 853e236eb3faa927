; Fetch a box file from the back wall of an archive. Two rolling stacks stand tight against it, so there is no aisle
; until they are moved.
(define (domain rolling-archive-stacks)
  (:requirements :strips :typing :adl)
  (:types file surface stack)
  (:predicates (on ?f - file ?s - surface) (rolled ?k - stack) (parked ?k - stack) (screens ?k - stack ?s - surface))

  (:action roll
    :parameters (?k - stack)
    :precondition (and (parked ?k))
    :effect (and (rolled ?k) (not (parked ?k))))

  (:action roll-back
    :parameters (?k - stack)
    :precondition (and (rolled ?k))
    :effect (and (parked ?k) (not (rolled ?k))))

  (:action carry
    :parameters (?f - file ?from ?to - surface)
    :precondition (and (on ?f ?from) (forall (?k - stack) (imply (screens ?k ?from) (rolled ?k))))
    :effect (and (on ?f ?to) (not (on ?f ?from))))
)
