; Open a stopcock whose slotted spindle lies at the bottom of a narrow shaft, and put the key back in its holder.
(define (domain stopcock-key)
  (:requirements :strips :typing :adl)
  (:types key valve holder)
  (:predicates (stowed ?k - key ?h - holder) (has ?k - key) (hand-free) (running ?v - valve) (shut ?v - valve))

  (:action take
    :parameters (?k - key ?h - holder)
    :precondition (and (stowed ?k ?h) (hand-free))
    :effect (and (has ?k) (not (stowed ?k ?h)) (not (hand-free))))

  (:action turn-on
    :parameters (?v - valve ?k - key)
    :precondition (and (has ?k) (shut ?v))
    :effect (and (running ?v) (not (shut ?v))))

  (:action stow
    :parameters (?k - key ?h - holder)
    :precondition (and (has ?k))
    :effect (and (stowed ?k ?h) (hand-free) (not (has ?k))))
)
