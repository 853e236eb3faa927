; Bring the prize to the pad. In the scene, 6 taller posts stand closely around it.
(define (problem ring-6)
  (:domain clutter)
  (:objects
    prize - target
    post1 post2 post3 post4 post5 post6 - post
    pad - pad)
  (:init
    (hand-empty) (clear pad)
    (on-table prize) (on-table post1) (on-table post2) (on-table post3) (on-table post4)
    (on-table post5) (on-table post6))
  (:goal (and
    (on prize pad))))
