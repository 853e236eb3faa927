"""Going to look: where a thing that has not been seen could be, and from where the cameras would see those places."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from hwm.collision.floor_map import AMPLE
from hwm.geometry.pose import Array
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.standing import Stances
from hwm.robot.mobile import PLANAR
from hwm.sampling.stances import site_on
from hwm.world.cameras import SIGHT
from hwm.world.relations import PLACES, Fact, is_closed
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import DRIVE, Move
from hwm.world.visibility import hidden_by

_TOGETHER = 0.8  # [m] round the nearest place, within which others are looked at in the same look.
_VIEWING = (0.6, 0.9, 1.25)  # [m] from those: the least, the best and the most.
_OFF_THE_BEST = 1.5  # [m] of driving that it is worth to be a metre nearer that.
_VIEWPOINTS = 10  # Whose lines of sight are worked out, for one group of places.
_APART = 0.6  # [m] between two of them.
_SETTING_OUT = 3.0  # [m] of driving that take as long as stopping, looking and planning do.
_BLINDLY = 10.0  # [m] of driving that it is worth not to stand where the missing thing may lie.
_ENOUGH = 0.9  # Of a group's places. A viewpoint that shows so many is not improved on.
_SURELY = 0.85  # Of the range of sight, within which even a small thing is made out.


class Scout:
    """`told` gives the fact that the task has about where a thing is, if any."""

    def __init__(self, scene: Scene, stances: Stances, told: Callable[[str], Fact | None]) -> None:
        self._scene, self._stances, self._told = scene, stances, told

    def tour(
        self, belief: Belief, names: Collection[str], go: Callable[[MotionPlan, Belief], Belief]
    ) -> Belief:
        """The belief once all have been seen, or no place is left. `go` makes a drive, and looks.

        The place that the task has for a thing comes first, then all other furniture, and last the floor.
        """
        grounds = self._scene.grounds
        for name in names:
            place = self._told(name)
            while (
                place is not None and place.args[1] not in belief.poses
            ):  # What carries it is sought with it.
                place = self._told(place.args[1])
            if place is not None:
                holder = place.args[1]
                if (
                    place.relation == "in"
                    and holder in self._scene.jointed
                    and is_closed(self._scene, belief, holder)
                ):
                    continue
                belief = self._search(belief, name, [holder], [place.relation], go)
            others = [x for x in belief.poses if x not in (*grounds, *belief.in_hands)]
            belief = self._search(belief, name, others, PLACES, go)
            belief = self._search(belief, name, grounds, ["on"], go)
        return belief

    def finds_blocked(self, belief: Belief, path: Array) -> bool:
        """Whether what has been seen by now is in the way of the rest of a drive."""
        return self._stances.departure(belief).blocks(path)

    def _search(
        self,
        belief: Belief,
        name: str,
        holders: Sequence[str],
        relations: Sequence[str],
        go: Callable[[MotionPlan, Belief], Belief],
    ) -> Belief:
        """Look on or in some bodies, the nearest places first."""
        if not holders or not _is_missing(belief, name):
            return belief
        sites = (
            site_on(self._scene, belief, holder, relation) for holder in holders for relation in relations
        )
        points = np.unique(np.concatenate([site.spots for site in sites]), axis=0)
        while _is_missing(belief := self._after_a_glimpse(belief, name, go), name):
            if not len(points := points[~self._shown(belief, points)]):
                break
            nearest = points[np.linalg.norm(points[:, :2] - belief.joints[:2], axis=1).argmin()]
            is_near = np.linalg.norm(points - nearest, axis=1) < _TOGETHER
            unseen_floor = points if holders[0] in self._scene.grounds else points[:0]
            move = Move(DRIVE, holders[0], held_before=belief.held, held_after=belief.held)
            drive, shown = self._to_a_viewpoint(belief, points[is_near], move, unseen_floor)
            # Whatever comes of the drive, those places have had their turn.
            points = np.concatenate([points[~is_near], points[is_near][~shown]])
            belief = belief if drive is None else go(drive, belief)
        return belief

    def _after_a_glimpse(
        self, belief: Belief, name: str, go: Callable[[MotionPlan, Belief], Belief]
    ) -> Belief:
        """Go nearer to a thing that has been caught sight of. If that does not show it, the glimpse is forgotten."""
        if name not in belief.glimpses:
            return belief
        point = belief.glimpses[name].position + (0, 0, belief.shape(self._scene, name).size.min() / 2)
        move = Move(DRIVE, name, held_before=belief.held, held_after=belief.held)
        if (drive := self._to_a_viewpoint(belief, point[None], move, np.empty((0, 3)))[0]) is not None:
            belief = go(drive, belief)
        return replace(belief, glimpses={x: pose for x, pose in belief.glimpses.items() if x != name})

    def _to_a_viewpoint(
        self, belief: Belief, points: Array, move: Move, unseen_floor: Array
    ) -> tuple[MotionPlan | None, Array]:
        """The drive, and which of the points it is to show. With no way to see any, all count as shown."""
        options = []
        for stance, cost in islice(self._viewpoints(belief, points.mean(axis=0), unseen_floor), _VIEWPOINTS):
            there = replace(belief, joints=self._scene.robot.at(stance).home)
            shown = self._shown(there, points)
            options += [(shown.mean() / (_SETTING_OUT + cost), stance, shown)] * int(shown.any())
            if shown.mean() > _ENOUGH:
                break
        for _, stance, shown in sorted(options, key=lambda option: -option[0]):
            if isinstance(drive := self._stances.departure(belief).to(stance, move), MotionPlan):
                return drive, shown
        return None, np.ones(len(points), bool)

    def _viewpoints(self, belief: Belief, aim: Array, unseen_floor: Array) -> Iterator[tuple[Array, float]]:
        """Stances that face a point, the cheapest first, each with what it costs to get there."""
        departure, (least, best, most) = self._stances.departure(belief), _VIEWING
        places = self._stances.floor.points[departure.room.gaps > AMPLE / 3]
        distances = np.linalg.norm(aim[:2] - places, axis=1)
        is_near = (distances > least) & (distances < most)
        places, distances = places[is_near], distances[is_near]
        stances = np.column_stack([places, np.arctan2(*(aim[:2] - places).T[::-1])])
        travel = self._stances.travel(departure, stances)
        # It arrives facing the point, so it would back or sidle onto whatever lies there.
        nearest = np.linalg.norm(places[:, None] - unseen_floor[:, :2], axis=2).min(axis=1, initial=np.inf)
        travel = travel + _BLINDLY * (nearest < _VIEWING[0])
        costs = travel + _OFF_THE_BEST * np.abs(distances - best)
        while len(costs) and np.isfinite(costs[chosen := int(np.argmin(costs))]):
            yield stances[chosen, :PLANAR], float(travel[chosen])
            costs[np.linalg.norm(places - places[chosen], axis=1) < _APART] = np.inf

    def _shown(self, belief: Belief, points: Array) -> Array:
        """Which of the points some camera sees, near enough and past the robot's own arm."""
        scene, robot = self._scene, self._scene.robot
        cameras = [belief.placed(scene, camera) for camera in scene.sensors]
        rays = points - np.array([camera.eye for camera in cameras])[:, None]
        lengths = np.linalg.norm(rays, axis=2)
        seen, centres = lengths < _SURELY * SIGHT, robot.centres(belief.joints)
        for row, camera, own, length in zip(seen, cameras, rays, lengths, strict=True):
            offsets = centres - camera.eye
            along = np.clip(own @ offsets.T / length[:, None], 0, length[:, None])
            row &= ((offsets**2).sum(axis=1) - along**2 > robot.spheres[:, 3] ** 2).all(axis=1)
        if (some := seen.any(axis=0)).any():
            solid = (x for x in belief.poses if x not in (*scene.grounds, *belief.in_hands))
            names = [x for x in solid if not belief.shape(scene, x).is_region]
            seen[:, some] &= ~hidden_by(scene, belief, points[some], names).any(axis=2)
        return seen.any(axis=0)


def _is_missing(belief: Belief, name: str) -> bool:
    return name not in belief.poses and name not in belief.lost
