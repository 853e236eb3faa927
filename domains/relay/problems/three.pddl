; The same with a die, which has hardly room for two hands.
(define (problem three)
  (:domain relay)
  (:objects baton bottle die - thing west east - station)
  (:init (free left) (free right) (serves left west) (serves right east)
         (on baton west) (on bottle east) (on die west))
  (:goal (and (on baton east) (on bottle west) (on die east))))
