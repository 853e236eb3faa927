; Take a wand's loop off a wire with two right-angled bends, as in a buzz-wire game, and put it over a straight peg.
(define (domain loop-off-the-crooked-wire)
  (:requirements :strips :typing :adl)
  (:types wand post)
  (:predicates (threaded ?w - wand ?p - post))

  (:action transfer
    :parameters (?w - wand ?from ?to - post)
    :precondition (and (threaded ?w ?from))
    :effect (and (threaded ?w ?to) (not (threaded ?w ?from))))
)
