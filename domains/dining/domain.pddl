(define (domain dining)
  (:requirements :strips :typing)
  (:types plate fork knife spoon cup bottle - ware  ware mat)
  (:predicates
    (on-table ?x - ware) (holding ?x - ware) (hand-empty) (on-mat ?x - plate ?m - mat) (standing ?x - bottle)
    (left-of ?x - ware ?y - plate) (right-of ?x - ware ?y - plate) (behind ?x - ware ?y - plate)
    (near ?x - bottle ?y - cup) (laid ?x - plate) (set ?x - ware))

  (:action pick-up
    :parameters (?x - ware)
    :precondition (and (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (hand-empty))))

  (:action lay-plate
    :parameters (?x - plate ?m - mat)
    :precondition (holding ?x)
    :effect (and (on-mat ?x ?m) (laid ?x) (hand-empty) (not (holding ?x))))

  (:action set-left
    :parameters (?x - ware ?y - plate)
    :precondition (and (holding ?x) (laid ?y))
    :effect (and (left-of ?x ?y) (set ?x) (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action set-right
    :parameters (?x - ware ?y - plate)
    :precondition (and (holding ?x) (laid ?y))
    :effect (and (right-of ?x ?y) (set ?x) (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action set-behind
    :parameters (?x - ware ?y - plate)
    :precondition (and (holding ?x) (laid ?y))
    :effect (and (behind ?x ?y) (set ?x) (on-table ?x) (hand-empty) (not (holding ?x))))

  (:action serve
    :parameters (?x - bottle ?y - cup)
    :precondition (and (holding ?x) (set ?y))
    :effect (and (near ?x ?y) (standing ?x) (on-table ?x) (hand-empty) (not (holding ?x)))))
