; A baton and a bottle change sides.
(define (problem swap)
  (:domain relay)
  (:objects baton bottle - thing west east - station)
  (:init (free left) (free right) (serves left west) (serves right east)
         (on baton west) (on bottle east))
  (:goal (and (on baton east) (on bottle west))))
