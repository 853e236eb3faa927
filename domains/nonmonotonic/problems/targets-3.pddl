; Bring each target to its dock, and leave every blocker on its stand. In the scene, each target lies
; between two blockers.
(define (problem targets-3)
  (:domain nonmonotonic)
  (:objects
    target1 target2 target3 - target
    blocker1a blocker1b blocker2a blocker2b blocker3a blocker3b - blocker
    slot1 slot2 slot3 - slot
    stand1a stand1b stand2a stand2b stand3a stand3b - stand
    dock1 dock2 dock3 - dock)
  (:init
    (hand-empty) (clear dock1) (clear dock2) (clear dock3)
    (on target1 slot1) (on target2 slot2) (on target3 slot3)
    (on blocker1a stand1a) (on blocker1b stand1b) (on blocker2a stand2a) (on blocker2b stand2b)
    (on blocker3a stand3a) (on blocker3b stand3b))
  (:goal (and
    (on target1 dock1) (on target2 dock2) (on target3 dock3)
    (on blocker1a stand1a) (on blocker1b stand1b) (on blocker2a stand2a) (on blocker2b stand2b)
    (on blocker3a stand3a) (on blocker3b stand3b))))
