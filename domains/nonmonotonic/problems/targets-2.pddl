; Bring each target to its dock, and leave every blocker on its stand. In the scene, each target lies
; between two blockers.
(define (problem targets-2)
  (:domain nonmonotonic)
  (:objects
    target1 target2 - target
    blocker1a blocker1b blocker2a blocker2b - blocker
    slot1 slot2 - slot
    stand1a stand1b stand2a stand2b - stand
    dock1 dock2 - dock)
  (:init
    (hand-empty) (clear dock1) (clear dock2)
    (on target1 slot1) (on target2 slot2)
    (on blocker1a stand1a) (on blocker1b stand1b) (on blocker2a stand2a) (on blocker2b stand2b))
  (:goal (and
    (on target1 dock1) (on target2 dock2)
    (on blocker1a stand1a) (on blocker1b stand1b) (on blocker2a stand2a) (on blocker2b stand2b))))
