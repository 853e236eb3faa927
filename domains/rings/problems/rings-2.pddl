(define (problem rings-2)
  (:domain rings)
  (:objects r1 r2 - ring left middle right - peg)
  (:init
    (at r1 left) (at r2 left) (smaller r1 r2))
  (:goal (and
    (at r1 right) (at r2 right))))
