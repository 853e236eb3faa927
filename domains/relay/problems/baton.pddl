; A baton is passed across in the air.
(define (problem baton)
  (:domain relay)
  (:objects baton - thing west east - station)
  (:init (free left) (free right) (serves left west) (serves right east)
         (on baton west))
  (:goal (and (on baton east))))
