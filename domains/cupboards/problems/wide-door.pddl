; This door swings further than the arm reaches, so the base goes along with it.
(define (problem wide-door)
  (:domain cupboards)
  (:objects cup - dish dining-table - surface wardrobe - storage)
  (:init (hand-empty) (closed wardrobe)
         (on cup dining-table))
  (:goal (and (closed wardrobe) (in cup wardrobe))))
