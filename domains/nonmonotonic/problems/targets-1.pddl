; Bring each target to its dock, and leave every blocker on its stand. In the scene, each target lies
; between two blockers.
(define (problem targets-1)
  (:domain nonmonotonic)
  (:objects
    target1 - target
    blocker1a blocker1b - blocker
    slot1 - slot
    stand1a stand1b - stand
    dock1 - dock)
  (:init
    (hand-empty) (clear dock1)
    (on target1 slot1)
    (on blocker1a stand1a) (on blocker1b stand1b))
  (:goal (and
    (on target1 dock1)
    (on blocker1a stand1a) (on blocker1b stand1b))))
