(define (problem rings-3)
  (:domain rings)
  (:objects r1 r2 r3 - ring left middle right - peg)
  (:init
    (at r1 left) (at r2 left) (at r3 left) (smaller r1 r2) (smaller r1 r3) (smaller r2 r3))
  (:goal (and
    (at r1 right) (at r2 right) (at r3 right))))
