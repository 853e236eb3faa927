(define (problem lamp)
  (:domain workbench)
  (:objects
    foot stem shade - part
    offcut bearing - scrap
    fixture - jig
    toolchest - chest
    waste - skip
    tester - switch)
  (:init
    (lying foot) (lying stem) (stored shade toolchest) (lying offcut) (lying bearing)
    (bare foot) (bare stem) (bare shade) (vacant fixture))
  (:goal (and
    (seated foot fixture) (fitted stem foot) (fitted shade stem) (tested shade)
    (binned offcut waste) (binned bearing waste) (not (ajar toolchest)))))
