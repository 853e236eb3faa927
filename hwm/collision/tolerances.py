"""How much room is kept from what, in [m]. Each margin is a multiple of `MARGIN`; other lengths follow them."""

MARGIN = 0.002
"""The room that the hand keeps from what it may not touch. It covers the error of a look and that of tracking.

Success hardly changes with half of it, or with twice.
"""

CHECKED_MARGIN = 0.75 * MARGIN
"""What the twin demands of the robot. Samplers ask for all of `MARGIN`, since corners slip between their points."""

LOAD_MARGIN = MARGIN / 4
"""What the twin demands of a held thing, which has to go into places that fit it closely."""

LEEWAY = LOAD_MARGIN
"""What a motion that has passed before may lose of its margin, since each look differs a little from the last."""

GRAZE = MARGIN / 2
"""How near a thing may pass, or how deep it may seem to sink in, as it slides along another."""

FLOOR_ROOM = MARGIN + CHECKED_MARGIN
"""The height at which fingertips are aimed over a floor, so that they keep `MARGIN` after the next look too."""

ZONE_MARGIN = 2 * MARGIN
"""The room that is kept from a keep-out zone, on top of the others. Entering one at all is a breach."""

PALM_ROOM = 3 * MARGIN
"""With less, a palm counts as cramped: its points are so far apart that a thin rod may pass between them."""

LOOSE_MARGIN = 2 * ZONE_MARGIN
"""The room that is kept where a pose is only roughly foreseen, as after a slide, or of a vessel that is tipped."""

TRANSIT_MARGIN = 10 * MARGIN
"""The room that a path through free space keeps, where the arm is fast and lags the most."""

TRANSIT_SLACK = 2 * CHECKED_MARGIN
"""How much closer than at its ends such a path may come, where those have less than `TRANSIT_MARGIN`."""

TRACKING_SLACK = MARGIN + PALM_ROOM / 2
"""How much of `TRANSIT_MARGIN` the controller may use up, so that it does not fight the path that it follows."""

IN_THE_OPEN = TRANSIT_MARGIN - TRACKING_SLACK
"""With this much room all round, a thing has left a tight place."""

BASE_MARGIN = TRANSIT_MARGIN + PALM_ROOM
"""The room that a chassis keeps from everything, even where it stands to work."""

SAME_PLACE = 0.005
"""Two places that are this close count as one. A look and a motion together do no better."""

SAME_TURN = 0.1
"""The same for two orientations, in [rad]."""

FINGER = 0.012
"""About the thickness of a finger. A narrower gap, face or corner is of no use to a hand."""

FARTHEST = 0.3
"""The longest straight way into or out of a tight place: as deep as a cupboard, or as long as a peg."""

BASE_WIDTH = 0.6
"""About the width of a base. What it keeps clear of, and how far it shuffles or backs out, are in step with that."""

FOREARM = 0.35
"""How far back from the fingertips a hand and its wrist take up room."""

TO_SPARE = 1.2
"""Times a size that just suffices, where something will not be exactly as it is planned."""

STEP = 0.01
"""Between the poses that are tested on a straight way. No part of a hand is thin enough to jump a wall in one."""

HORIZON = 0.06
"""The spheres report all larger gaps as this, which saves measuring what is far away."""

POINT_HORIZON = max(HORIZON / 2, TRANSIT_MARGIN + STEP)
"""The same for clouds of points, which are too many to be measured as far."""
