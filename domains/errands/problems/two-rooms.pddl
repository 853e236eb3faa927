; Three things change rooms, through one doorway. One of them lies on the floor.
(define (problem two-rooms)
  (:domain errands)
  (:objects can bottle toy - thing desk counter - surface toy-box - container)
  (:init (hand-empty) (on can desk) (on bottle counter) (on-floor toy))
  (:goal (and (on can counter) (on bottle desk) (in toy toy-box))))
