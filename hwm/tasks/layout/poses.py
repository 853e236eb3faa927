"""The pose of every body at the start, from the files where they give one, else from `:init` and the seed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import Robot
from hwm.tasks.layout import resting
from hwm.tasks.layout.bodies import entry_error, table_pose
from hwm.tasks.layout.floor import Floor, Group, NoRoom
from hwm.tasks.layout.footprints import gaps, handle_path, moved, outline, sweep
from hwm.tasks.layout.roles import Roles, beneath, cycle_in
from hwm.tasks.layout.soundness import no_room
from hwm.tasks.layout.tilting import front_heading, tilted
from hwm.tasks.problem import Problem
from hwm.tasks.tables import BodyTable
from hwm.world.scene import TABLE, Body, Scene

GRASP_DEPTH = 0.015
_SNAP = 0.003  # A height given this close to resting means resting.
_TOWER = 0.1
_FIXTURE_TURN = math.radians(10)


class Arranger:
    """Draws poses. What stands on the table is placed first, and the rest follows from it."""

    def __init__(
        self,
        problem: Problem,
        roles: Roles,
        bodies: Mapping[str, Body],
        travel: Mapping[str, float],
        robot: Robot,
    ) -> None:
        self._problem, self._roles, self._travel, self._robot = problem, roles, travel, robot
        entries = problem.spec.entries
        self._keys = {name: entries[name].keys for name in roles.names}
        self._tilts = {name: self._keys[keys.part_of or name].tilt for name, keys in self._keys.items()}
        self._bodies = dict(bodies)
        for name, tilt in self._tilts.items():
            self._bodies[name] = replace(bodies[name], shape=tilted(bodies[name].shape, tilt))
            if (whole := bodies[name].part_of) and (model := entries[name].model):
                place = {"relative_to": whole, "position": tilt.apply(model.offset).tolist()}
                self._keys[name] = self._keys[name].model_copy(update=place)
        self._support = {x: fact.args[1] for x, fact in roles.start.items() if fact.args[1] != TABLE}
        self._bring_supports_together()
        self._inherit_positions()
        self._order = self._supports_first()

    def draw(self, scene: Scene, reach: tuple[float, float], rng: np.random.Generator) -> dict[str, Pose]:
        offsets = {name: self._given(name, rng) for name in self._order if not self._on_floor(name)}
        poses = {TABLE: table_pose(self._problem)}
        zones = [
            [*zone.pose.position[:2], zone.pose.yaw, *(zone.size[:2] / 2 + 0.1)]
            for zone in self._problem.spec.guardrails.keep_out
            if zone.pose.position[2] - zone.size[2] / 2 < 0.45
        ]
        floor = Floor(
            outline(self._bodies[TABLE].shape, poses[TABLE]), np.reshape(zones, (-1, 5)), scene, reach, rng
        )
        try:
            frames = floor.arrange(self._groups(offsets))
        except NoRoom as full:
            message = f"no room was found on the table for '{full.args[0]}' among {len(self._order)} objects"
            hint = "Use fewer or smaller objects, or give their positions in a scene file."
            raise entry_error(self._problem, full.args[0], "size", message, hint) from None
        for name in self._order:
            if name == self._roles.held:
                poses[name] = self._in_hand(name)
                continue
            if (offset := offsets.get(name)) is not None:
                anchor = self._keys[name].relative_to
                frames[name] = _planar(poses[anchor] @ _lifted(offset)) if anchor else offset
            elif self._on_floor(name):
                frames[name] = frames[name] + (0, 0, self._facing(name))
            elif name not in frames:
                frames |= self._share_out(self._support[name], poses, rng)
            poses[name] = self._at_rest(name, frames[name], poses)
        return {name: poses[name] @ self._tilts.get(name, Pose()) for name in self._bodies}

    def width(self, name: str) -> float:
        """What the fingers span, holding a body from above as it starts."""
        return float(min(self._bodies[name].shape.size[:2]))

    def _facing(self, name: str) -> float:
        """The turn that shows the robot the front of a body whose yaw is drawn."""
        if _turning(self._keys[name], self._bodies[name])[0] is not None:
            return 0.0
        parts = (body.shape for body in self._bodies.values() if body.part_of == name and not body.obstacle)
        return -(front_heading([*parts, self._bodies[name].shape]) or 0.0)

    def _on_floor(self, name: str) -> bool:
        return name not in self._support and not self._keys[name].relative_to and name != self._roles.held

    def _bring_supports_together(self) -> None:
        """What is to carry one thing jointly, and has no position, is drawn in a row that this thing spans."""
        for load, supports in self._roles.spans:
            free = [x for x in supports if self._keys[x].position is None and x not in self._support]
            if len(free) < len(supports) - 1 or not free:
                continue
            first = next((x for x in supports if x not in free), free[0])
            width = max(self._bodies[x].shape.size[1] for x in supports)
            step = max(
                width + 0.006, (max(self._bodies[load].shape.size) - width) * 0.9 / (len(supports) - 1)
            )
            for number, name in enumerate((x for x in supports if x != first), 1):
                update = {"relative_to": first, "position": [0.0, number * step]}
                self._keys[name] = self._keys[name].model_copy(update=update)

    def _inherit_positions(self) -> None:
        """A support without a position goes under what the scene has placed on it."""
        for name in sorted(self._support, key=lambda name: -len(beneath(self._roles.start, name))):
            keys, below = self._keys[name], self._support[name]
            if keys.position is None or keys.relative_to or self._keys[below].position is not None:
                continue
            placed = [self._keys[x].position for x in self._roles.on(self._roles.start, below)]
            centre = np.mean([position[:2] for position in placed if position], axis=0).tolist()
            yaw = keys.yaw if self._keys[below].yaw is None else self._keys[below].yaw
            update = {"position": centre, "jitter": keys.jitter, "yaw": yaw}
            self._keys[below] = self._keys[below].model_copy(update=update)
            if keys.jitter:
                self._keys[name] = keys.model_copy(update={"position": None, "jitter": None})

    def _supports_first(self) -> list[str]:
        needs = {
            x: [y for y in (keys.relative_to, self._support.get(x)) if y] for x, keys in self._keys.items()
        }
        if ring := cycle_in((x, y) for x, others in needs.items() for y in others):
            name = next(name for name in ring if self._keys[name].relative_to)
            message = f"positions depend on each other in a cycle: {', '.join(ring)}"
            raise entry_error(self._problem, name, "relative_to", message, "Place one of them on its own.")
        # Pads come before what may lie over them, and given places before drawn ones on the same support.
        graph = TopologicalSorter(needs)
        graph.prepare()
        order: list[str] = []
        ready: list[str] = []
        while graph.is_active():
            ready += graph.get_ready()
            ready.sort(
                key=lambda x: (
                    not self._bodies[x].shape.flat,
                    x in self._support and not self._keys[x].position,
                )
            )
            order.append(ready.pop(0))
            graph.done(order[-1])
        return order

    def _given(self, name: str, rng: np.random.Generator) -> Array | None:
        """x, y and yaw as the files give them, with their jitter drawn."""
        keys = self._keys[name]
        if keys.position is None:
            return None
        spread = np.array([*(keys.jitter or (0.0, 0.0)), keys.yaw_jitter or 0.0])
        return np.array([*keys.position[:2], keys.yaw or 0.0]) + rng.uniform(-1, 1, 3) * spread

    def _groups(self, offsets: Mapping[str, Array | None]) -> list[Group]:
        members: dict[str, dict[str, Pose]] = {}
        roots: dict[str, str] = {}
        for name in self._order:
            parent, offset = self._keys[name].relative_to or self._support.get(name), offsets.get(name)
            if self._on_floor(name):
                roots[name], members[name] = name, {name: Pose.at((0, 0, 0), self._facing(name))}
            elif parent in roots and name != self._roles.held:
                roots[name] = roots[parent]
                local = _lifted(offset) if offset is not None and self._keys[name].relative_to else Pose()
                members[roots[name]][name] = members[roots[name]][parent] @ local
        towers = self._towers()
        return [self._group(name, parts, towers.get(name, 0.0), roots) for name, parts in members.items()]

    def _towers(self) -> dict[str, float]:
        """The height of the tower on each base, at the start or in the goal."""
        towers: dict[str, float] = {}
        for places in (self._roles.start, self._roles.goal):
            for name in places:
                chain = beneath(places, name)
                heights = [self._bodies[x].shape.size[2] for x in chain if not self._bodies[x].fixed]
                stack = len(heights) > 1 and not any(self._bodies[x].shape.cavity for x in chain[1:])
                if stack and (places is self._roles.goal or sum(heights) > _TOWER):
                    towers[chain[-1]] = max(towers.get(chain[-1], 0.0), float(sum(heights)))
        # A spare peg carries towers along the way.
        for name, loads in self._roles.loads.items():
            if self._bodies[name].shape.flat and any(x in self._roles.loads for x in loads):
                towers.setdefault(name, _TOWER)
        return towers

    def _group(self, name: str, members: Mapping[str, Pose], tower: float, roots: Mapping[str, str]) -> Group:
        body, keys, start = self._bodies[name], self._keys[name], self._roles.start
        solids: dict[str, Array] = {}
        heights: dict[str, float] = {}
        free, visited = [np.empty((0, 5))], [np.empty((0, 2))]
        for part, pose in members.items():
            shape, chain = self._bodies[part].shape, beneath(start, part)
            base = chain[-1] if chain[-1] in members else part
            here = outline(shape, pose)
            # What is no wider than its base adds only height.
            owner = base if base in solids and (here[3:] <= solids[base][3:] + 1e-9).all() else part
            solids.setdefault(owner, here)
            heights[owner] = max(heights.get(owner, 0.0), sum(self._bodies[x].shape.size[2] for x in chain))
            free.append(moved(sweep(shape), _planar(pose)[None])[0])
            if not self._bodies[part].obstacle:
                stops = handle_path(shape) if shape.joint else np.zeros((1, 2))
                visited.append(pose.apply(np.pad(stops, ((0, 0), (0, 1))))[:, :2])
        heights[name] = max(heights[name], tower)
        goal = self._roles.goal.get(name)
        wide = min(body.shape.size[:2]) > self._robot.widest_grasp and len(body.shape.parts) == 1
        yaw, turn = _turning(keys, body)
        return Group(
            name,
            np.array(list(solids.values())),
            np.array(list(heights.values())),
            np.concatenate(free),
            np.concatenate(visited),
            keys.position,
            keys.jitter or (0.0, 0.0),
            yaw,
            turn,
            fixed=body.fixed,
            tower=tower,
            pad=body.shape.flat,
            roofed=any(
                resting.is_roofed(self._bodies[part].shape)
                for part in members
                if part in self._roles.containers
            ),
            pushed_to=roots.get(goal.args[1]) if goal and wide and goal != start.get(name) else None,
        )

    def _share_out(self, below: str, poses: Mapping[str, Pose], rng: np.random.Generator) -> dict[str, Array]:
        """Frames for everything on or in `below` that has no position of its own."""
        holder, start = self._bodies[below], self._roles.start
        frames: dict[str, Array] = {}
        for relation in ("on", "in"):
            all_here = [x for x in self._roles.on(start, below) if start[x].relation == relation]
            names = [x for x in all_here if self._keys[x].position is None]
            if not names:
                continue
            shapes = [self._bodies[x].shape for x in names]
            face, half = resting.surface(holder.shape, poses[below], relation, self._travel.get(below, 0.0))
            behind_front = relation == "in" and holder.shape.joint is not None
            if (
                len(all_here) == 1
                and not behind_front
                and (not holder.fixed or resting.is_snug(shapes[0], half))
            ):
                any_yaw = holder.shape.round or (holder.fixed and resting.radius(shapes[0]) <= half.min())
                frames[names[0]] = resting.stacked(shapes[0], self._axis(below, face, poses), any_yaw, rng)
                continue
            taken = [
                outline(self._bodies[x].shape, face.inverse() @ poses[x]) for x in all_here if x in poses
            ]
            placements = resting.scatter(
                shapes, holder.shape, half, relation == "in", np.reshape(taken, (-1, 5)), rng
            )
            if placements is None:
                raise no_room(self._problem, relation, below, all_here)
            frames |= {
                x: _planar(face @ _lifted(placement)) for x, placement in zip(names, placements, strict=True)
            }
        for name, frame in frames.items():
            if (yaw := self._keys[name].yaw) is not None:
                frame[2] = yaw + rng.uniform(-1, 1) * (self._keys[name].yaw_jitter or 0.0)
        return frames

    def _axis(self, below: str, face: Pose, poses: Mapping[str, Pose]) -> Pose:
        """A stack follows its lowest block, so that small misalignments do not add up to a lean."""
        axis = face
        for name in beneath(self._roles.start, below):
            if self._bodies[name].fixed or math.dist(poses[name].position[:2], face.position[:2]) > 0.002:
                break
            axis = poses[name] if abs(poses[name].yaw - face.yaw) % math.tau < 0.1 else axis
        return axis

    def _at_rest(self, name: str, frame: Array, poses: Mapping[str, Pose]) -> Pose:
        shape, keys = self._bodies[name].shape, self._keys[name]
        pose = _lifted(frame, shape.size[2] / 2)
        if not keys.part_of and (below := self._support.get(name) or self._found_under(name, pose, poses)):
            holder = self._bodies[below].shape
            relation = self._roles.start[name].relation if name in self._support else "on"
            floor = resting.surface(holder, poses[below], relation, 0.0)[0].position[2]
            floor -= holder.size[2] * self._bodies[below].paint
            roofed = holder.cavity is not None and (holder.cavity.covered or holder.joint or holder.is_region)
            uneven = holder.mesh is not None or (holder.cavity is not None and holder.joint is None)
            if uneven and not (roofed and relation == "in"):  # Settling lets it down from here.
                floor = poses[below].position[2] + holder.size[2] / 2 + _SNAP
            pose = pose.shifted((0, 0, floor))
        if keys.position is None or len(keys.position) == 2:
            return pose
        height = keys.position[2] + (poses[keys.relative_to].position[2] if keys.relative_to else 0.0)
        snaps = abs(height - pose.position[2]) <= _SNAP and not self._bodies[name].fixed
        return pose if snaps else _lifted(frame, height)

    def _found_under(self, name: str, pose: Pose, poses: Mapping[str, Pose]) -> str | None:
        """What carries a body that `:init` puts on nothing: its anchor if it is over that, or a pad."""
        shape, anchor = self._bodies[name].shape, self._keys[name].relative_to
        if (
            anchor
            and (np.abs(poses[anchor].local(pose.position)) < self._bodies[anchor].shape.size / 2)[:2].all()
        ):
            return anchor
        if self._bodies[name].fixed:
            return None
        shapes = {other: self._bodies[other].shape for other in poses}
        pads = (x for x, pad in shapes.items() if pad.flat and poses[x].position[2] < pad.size[2])
        return next(
            (x for x in pads if gaps(outline(shape, pose), outline(shapes[x], poses[x])[None]) < 0), None
        )

    def _in_hand(self, name: str) -> Pose:
        body, keys, tool = self._bodies[name], self._keys[name], self._robot.tool(self._robot.home)
        size, start = body.shape.size, f":init has '{name}' in the hand, but"
        if body.fixed:
            raise entry_error(self._problem, name, "fixed", f"{start} it is fixed", "Make it movable.")
        if keys.position is not None and not keys.jitter:
            raise entry_error(
                self._problem, name, "position", f"{start} it is given a position", "Remove this key."
            )
        if min(size[:2]) > self._robot.widest_grasp:
            hint = f"The fingers take at most {self._robot.widest_grasp:.3f} m."
            raise entry_error(self._problem, name, "size", f"{start} it is too wide to hold", hint)
        across = math.atan2(tool.rotation[1, 1], tool.rotation[0, 1])
        yaw = across if size[0] < size[1] else across - math.pi / 2
        return Pose.at(
            tool.position
            + (0, 0, min(GRASP_DEPTH, size[2] * 0.75) * self._robot.gripper.pinches - size[2] / 2),
            yaw,
        )


def _turning(keys: BodyTable, body: Body) -> tuple[float | None, float]:
    """The yaw to start from, None for facing the robot, and how far to turn from it either way."""
    if keys.position is not None or keys.yaw is not None:
        return keys.yaw or 0.0, keys.yaw_jitter or 0.0
    usual = _FIXTURE_TURN if body.fixed else math.pi
    return None, usual if keys.yaw_jitter is None else keys.yaw_jitter


def _planar(pose: Pose) -> Array:
    return np.array([*pose.position[:2], pose.yaw])


def _lifted(frame: Array, height: float = 0.0) -> Pose:
    return Pose.at((frame[0], frame[1], height), frame[2])
