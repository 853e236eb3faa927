"""Where a base starts: at the origin, unless `:init` has it somewhere else."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.collision.floor_map import AMPLE, FloorMap
from hwm.robot.mobile import PLANAR, MobileRobot, planar_pose
from hwm.tasks.layout.draft import Draft
from hwm.world.relations import OF_THE_BASE
from hwm.world.scene import WorldState

_ROOM = AMPLE / 3  # [m] that the chassis starts from anything, which leaves room for the arm too.
_TRIED = 600  # Places, the nearest to what `:init` names first.


def parked(draft: Draft) -> WorldState:
    """The draft's state with the base as `:init` says. If there is no such place, the checks will say so."""
    binding, scene, state = draft.problem.binding, draft.scene, draft.state
    facts = sorted(
        f for f in binding.facts(draft.problem.task.init) if f.relation in OF_THE_BASE and not f.negated
    )
    if not isinstance(scene.robot, MobileRobot) or all(binding.holds(scene, state, fact) for fact in facts):
        return state
    floor, aim = FloorMap(scene), state.poses[facts[-1].args[0]].position[:2]
    held = [] if state.held is None else [state.held]
    places = floor.points[floor.gaps(state, scene.robot.chassis.profile, floor.names(state, held)) > _ROOM]
    for place in places[np.argsort(np.linalg.norm(places - aim, axis=1))[:_TRIED]]:
        joints = np.array([*place, np.arctan2(*(aim - place)[::-1]), *state.joints[PLANAR:]])
        shift = planar_pose(joints) @ planar_pose(state.joints).inverse()
        there = replace(
            state, joints=joints, poses={**state.poses, **{x: shift @ state.poses[x] for x in held}}
        )
        if all(binding.holds(scene, there, fact) for fact in facts):
            return there
    return state
