; Move 6 discs from the left peg to the right one. d1 is the smallest.
(define (problem discs-6)
  (:domain hanoi)
  (:objects
    d1 d2 d3 d4 d5 d6 - disc
    left middle right - peg)
  (:init
    (on d1 d2) (on d2 d3) (on d3 d4) (on d4 d5) (on d5 d6) (on d6 left)
    (clear d1) (clear middle) (clear right)
    (wider d2 d1)
    (wider d3 d1) (wider d3 d2)
    (wider d4 d1) (wider d4 d2) (wider d4 d3)
    (wider d5 d1) (wider d5 d2) (wider d5 d3) (wider d5 d4)
    (wider d6 d1) (wider d6 d2) (wider d6 d3) (wider d6 d4) (wider d6 d5)
    (wider left d1) (wider left d2) (wider left d3) (wider left d4) (wider left d5) (wider left d6)
    (wider middle d1) (wider middle d2) (wider middle d3) (wider middle d4) (wider middle d5)
    (wider middle d6)
    (wider right d1) (wider right d2) (wider right d3) (wider right d4) (wider right d5)
    (wider right d6))
  (:goal (and
    (on d1 d2) (on d2 d3) (on d3 d4) (on d4 d5) (on d5 d6) (on d6 right))))
