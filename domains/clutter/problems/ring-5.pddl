; Bring the prize to the pad. In the scene, 5 taller posts stand closely around it.
(define (problem ring-5)
  (:domain clutter)
  (:objects
    prize - target
    post1 post2 post3 post4 post5 - post
    pad - pad)
  (:init
    (hand-empty) (clear pad)
    (on-table prize) (on-table post1) (on-table post2) (on-table post3) (on-table post4)
    (on-table post5))
  (:goal (and
    (on prize pad))))
