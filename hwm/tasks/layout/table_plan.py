"""The plan of the table: each body that stands on it is grouped with all that it carries, and given a place."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.mobile import MobileRobot
from hwm.tasks.layout.bodies import entry_error, table_pose
from hwm.tasks.layout.floor import Floor, NoRoom, reach_band
from hwm.tasks.layout.footprints import Group, frame_of, handle_path, moved, outline, pose_of, sweep
from hwm.tasks.layout.furnishing import furnished
from hwm.tasks.layout.roles import Roles
from hwm.tasks.layout.specs import PoseSpec, dependencies, in_order
from hwm.tasks.layout.tilting import front_heading, tilted
from hwm.tasks.problem import Problem
from hwm.tasks.room import WALL, WALLS
from hwm.world.relations import Fact
from hwm.world.scene import Scene

# A stack that is taller than this is in the forearm's way, and counts as a tower.
_TOWER_HEIGHT = 0.1  # [m]
# A fixture whose yaw is drawn faces the robot, give or take this.
_FIXTURE_TURN = math.radians(10)
# Things are drawn this far from a keep-out zone: half the width of a hand.
_ZONE_MARGIN = 0.1  # [m]
# The arm passes under a keep-out zone that begins higher than this.
_ZONE_HEADROOM = 0.45  # [m]


class TablePlan:
    """Draws x, y and yaw for what stands on the table, and for what the files give a position."""

    def __init__(self, problem: Problem, roles: Roles, specs: Mapping[str, PoseSpec], scene: Scene) -> None:
        self._problem, self._roles, self._specs, self._scene = problem, roles, specs, scene
        self.shapes = {name: tilted(scene.bodies[name].shape, spec.tilt) for name, spec in specs.items()}
        """Each body's shape after its roll and pitch."""
        self._order = in_order(dependencies(specs), self._priority)

    def draw(self, rng: np.random.Generator) -> dict[str, Array]:
        """x, y and yaw, in the world or in the frame of the body's anchor. Raises an `InputError` on a full table.

        What `:init` puts on or in another body is left out, unless it has a position.
        """
        frames = {
            name: self._specs[name].draw_frame(rng)
            for name in self._order
            if self._specs[name].place is not None and not self._is_root(name)
        }
        try:
            roots = self._arranged(self._groups(frames), rng)
        except NoRoom as full:
            ground, count = self._roles.ground, len(self._order)
            message = f"no room was found on the {ground} for '{full.name}' among {count} objects"
            hint = "Use fewer or smaller objects, or give their positions in a scene file."
            raise entry_error(self._problem, full.name, "size", message, hint) from None
        return frames | {name: frame + (0, 0, self._facing(name)) for name, frame in roots.items()}

    def _arranged(self, groups: list[Group], rng: np.random.Generator) -> dict[str, Array]:
        scene, roles = self._scene, self._roles
        ground = outline(scene.bodies[roles.ground].shape, table_pose(self._problem))
        if not isinstance(scene.robot, MobileRobot):
            return Floor(ground, self._zones(), scene, reach_band(scene.robot.midway), rng).arrange(groups)
        init = self._problem.binding.facts(self._problem.task.init)
        regions = (group.name for group in groups if self.shapes[group.name].is_region)
        areas = sorted(
            (x for x in regions if x in roles.areas), key=lambda x: Fact("base-in", (x,)) not in init
        )
        walls = {g.name: np.append(g.place, 0.0) for g in groups if g.name in WALLS and g.place is not None}
        others = [group for group in groups if group.name not in walls]
        return walls | furnished(others, ground[3:] - WALL, self._zones(), areas, rng)

    def _priority(self, name: str) -> tuple[bool, bool]:
        spec = self._specs[name]
        return not self.shapes[name].flat, spec.support is not None and spec.place is None

    def _is_root(self, name: str) -> bool:
        """Whether it has a place of its own on the table, and does not go by another body."""
        spec = self._specs[name]
        return spec.support is None and spec.anchor is None and name != self._roles.held

    def _zones(self) -> Array:
        """The keep-out zones, as rectangles in which nothing is drawn."""
        rectangles = [
            [*frame_of(zone.pose), *(zone.size[:2] / 2 + _ZONE_MARGIN)]
            for zone in self._scene.guardrails.keep_out
            if zone.pose.position[2] - zone.size[2] / 2 < _ZONE_HEADROOM
        ]
        return np.reshape(rectangles, (-1, 5))

    def _turning(self, name: str) -> tuple[float | None, float]:
        """The yaw to start from, None for facing the robot, and how far to turn from it either way."""
        spec = self._specs[name]
        if spec.place is not None or spec.yaw is not None:
            return spec.yaw or 0.0, spec.yaw_jitter or 0.0
        if spec.yaw_jitter is not None:
            return None, spec.yaw_jitter
        return None, _FIXTURE_TURN if self._scene.bodies[name].fixed else math.pi

    def _facing(self, name: str) -> float:
        """The turn that shows the robot the front of a body whose yaw is drawn."""
        if self._turning(name)[0] is not None:
            return 0.0
        bodies = self._scene.bodies.values()
        parts = [self.shapes[body.name] for body in bodies if body.part_of == name and not body.obstacle]
        return -(front_heading([*parts, self.shapes[name]]) or 0.0)

    def _groups(self, offsets: Mapping[str, Array]) -> list[Group]:
        """A group for each root. What is still to be posed on a support counts as standing on its middle."""
        members: dict[str, dict[str, Pose]] = {}
        roots: dict[str, str] = {}
        for name in self._order:
            spec = self._specs[name]
            parent = spec.anchor or spec.support
            if self._is_root(name):
                roots[name] = name
                members[name] = {name: Pose.at((0, 0, 0), self._facing(name))}
            elif parent in roots:
                roots[name] = roots[parent]
                group = members[roots[name]]
                group[name] = group[parent] @ pose_of(offsets[name]) if spec.anchor else group[parent]
        towers = self._towers()
        return [self._group(root, group, towers.get(root, 0.0), roots) for root, group in members.items()]

    def _towers(self) -> dict[str, float]:
        """The height of the tower on each base, at the start or in the goal."""
        roles = self._roles
        towers: dict[str, float] = {}
        for places in (roles.start, roles.goal):
            for name in places:
                chain = roles.beneath(places, name)
                heights = [self.shapes[x].size[2] for x in chain if not self._scene.bodies[x].fixed]
                is_stack = len(heights) > 1 and not any(self.shapes[x].cavity for x in chain[1:])
                if is_stack and (places is roles.goal or sum(heights) > _TOWER_HEIGHT):
                    towers[chain[-1]] = max(towers.get(chain[-1], 0.0), float(sum(heights)))
        # A spare peg carries towers along the way.
        for name, loads in roles.loads.items():
            if (
                name != self._roles.ground
                and self.shapes[name].flat
                and any(load in roles.loads for load in loads)
            ):
                towers.setdefault(name, _TOWER_HEIGHT)
        return towers

    def _group(self, root: str, members: Mapping[str, Pose], tower: float, roots: Mapping[str, str]) -> Group:
        spec, bodies = self._specs[root], self._scene.bodies
        solids, heights = self._solids(members)
        heights[root] = max(heights[root], tower)
        swept = [moved(sweep(self.shapes[name]), frame_of(pose)[None])[0] for name, pose in members.items()]
        visited = [_visited(self.shapes[x], pose) for x, pose in members.items() if not bodies[x].obstacle]
        containers = [self.shapes[name] for name in members if name in self._roles.containers]
        yaw, yaw_jitter = self._turning(root)
        destination = self._destination(root)
        return Group(
            root,
            solids=np.array(list(solids.values())),
            heights=np.array(list(heights.values())),
            swept=np.concatenate(swept),
            visited=np.concatenate([np.empty((0, 2)), *visited]),
            place=spec.place,
            jitter=spec.jitter,
            yaw=yaw,
            yaw_jitter=yaw_jitter,
            is_fixed=bodies[root].fixed,
            is_pad=self.shapes[root].flat,
            is_roofed=any(map(_is_roofed, containers)),
            tower=tower,
            slides_to=roots.get(destination) if destination else None,
        )

    def _solids(self, members: Mapping[str, Pose]) -> tuple[dict[str, Array], dict[str, float]]:
        """The rectangles that a group covers, and the height over each, by the name of its lowest body."""
        solids: dict[str, Array] = {}
        heights: dict[str, float] = {}
        for name, pose in members.items():
            chain = self._roles.beneath(self._roles.start, name)
            base = chain[-1] if chain[-1] in members else name
            rectangle = outline(self.shapes[name], pose)
            # What is no wider than its base adds only height.
            is_covered = base in solids and (rectangle[3:] <= solids[base][3:] + 1e-9).all()
            owner = base if is_covered else name
            solids.setdefault(owner, rectangle)
            heights[owner] = max(heights.get(owner, 0.0), sum(self.shapes[x].size[2] for x in chain))
        return solids, heights

    def _destination(self, name: str) -> str | None:
        """Where the goal wants a solid that is wider than the gripper opens, so that it cannot be lifted."""
        shape, goal = self.shapes[name], self._roles.goal.get(name)
        is_too_wide = min(shape.size[:2]) > self._scene.robot.widest_grasp and len(shape.parts) == 1
        return goal.args[1] if is_too_wide and goal and goal != self._roles.start.get(name) else None


def _visited(shape: Shape, pose: Pose) -> Array:
    """The points, (P, 2), that must be within reach: the path of its handle, or else its middle."""
    points = handle_path(shape) if shape.joint else np.zeros((1, 2))
    return pose.apply(np.pad(points, ((0, 0), (0, 1))))[:, :2]


def _is_roofed(shape: Shape) -> bool:
    return any(not cavity.moving and (cavity.covered or shape.joint is not None) for cavity in shape.cavities)
