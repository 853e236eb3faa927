(define (problem far-side) (:domain carrying) (:objects salt - item disc mat - place)
  (:init (idle) (on salt disc))
  (:goal (on salt mat)))
