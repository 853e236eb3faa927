"""Playing a show into viser, which records it as a page with a timeline."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hwm.geometry.pose import Pose
from hwm.records.exhibits import SHOWN
from hwm.records.pictures.drawing import ALARM, FAINT, IMAGINED, REACHED, Rgb
from hwm.records.pictures.framing import frame
from hwm.records.pictures.painter import markings
from hwm.records.thoughts import BELIEVED, TRIED, Thought
from hwm.records.viewer.puppets import (
    Node,
    Puppets,
    add_ghost,
    add_outline,
    add_surfaces,
    ghost_meshes,
    group,
    hand_meshes,
    node_names,
)
from hwm.records.viewer.show import Show
from hwm.tasks.room import WALLS
from hwm.world.cameras import Camera
from hwm.world.light import USUAL_LIGHT
from hwm.world.reaching import reach_at
from hwm.world.scene import Scene, WorldState

AMBER = (214, 140, 20)
_PERIOD, _MOST_FRAMES = 0.1, 500  # [s] between two frames, unless a run is so long that there would be more.
_WORKING_HEIGHT = 0.05  # [m] at which the arm's reach is shown.
_FIELD, _ROOM = math.radians(45), 1.3  # Of the first view, and how much more it takes in than it must.
_ROUND = np.linspace(0, math.tau, 73)


def record(show: Show) -> str:
    """Return viser's page of a show that has a layout."""
    assert show.layout is not None
    scene, start = show.layout.scene, show.layout.start
    with _server() as server:
        api = server.scene
        # Without a GPU, shadows and reflections make a page crawl.
        api.configure_default_lights(enabled=False, cast_shadow=False)
        api.configure_environment_map(None)
        api.add_light_ambient("/light/even", intensity=1.5)
        api.add_light_directional("/light/lamp", intensity=1.8, position=USUAL_LIGHT.direction)
        puppets, ghosts = Puppets(api, scene), _Ghosts(api, scene)
        _add_markings(api, scene)
        if show.trajectory is None or show.failure:
            _add_cameras_and_reach(api, scene, start)
        camera, view = _first_view(show, scene), server.initial_camera
        nearer = math.tan(math.radians(camera.field_of_view) / 2) / math.tan(_FIELD / 2)
        view.position = camera.target + np.subtract(camera.eye, camera.target) * _ROOM * nearer
        view.look_at, view.fov = camera.target, _FIELD
        puppets.pose(start)
        recorder, now = server.get_scene_serializer(), 0.0
        frames = np.linspace(0, show.duration, 1 + min(_MOST_FRAMES, math.ceil(show.duration / _PERIOD)))
        events: list[tuple[float, Thought | None]] = [(time, None) for time in frames]
        for time, thought in sorted(
            [*events, *((x.time, x) for x in show.thoughts)], key=lambda event: event[0]
        ):
            recorder.insert_sleep(float(time - now))
            now = time
            state = show.state_at(time) if thought is None or thought.state is None else thought.state
            if thought is None or thought.kind == TRIED:
                puppets.pose(state)
            if thought is not None:
                ghosts.show(thought, state)
        recorder.insert_sleep(SHOWN * bool(now))
        return str(recorder.as_html())


def _first_view(show: Show, scene: Scene) -> Camera:
    """Of what is to blame for a failure, or else of everything."""
    first = next(iter(show.exhibits), None)
    if first is None or not first.culprits:
        start = show.state_at(0)
        return frame(scene, [start], [x for x in start.poses if x not in WALLS], aspect=1.0)
    state = first.state or show.state_at(show.duration)
    state = replace(state, poses={**state.poses, **{x: pose for x, pose in first.poses.items() if pose}})
    names = [*first.culprits, *first.poses]
    return frame(scene, [state], names, hand=first.state is not None, aspect=1.0, watched=names)


@contextlib.contextmanager
def _server() -> Iterator[Any]:
    """viser records only by way of a server. This one is on a free port of the loopback, and says nothing."""
    import rich
    import viser

    console = rich.get_console()
    with contextlib.ExitStack() as stack:
        stack.callback(setattr, console, "quiet", console.quiet)
        console.quiet = True
        server = viser.ViserServer(host="127.0.0.1", port=0, verbose=False)
        stack.callback(server.stop)
        stack.enter_context(server.atomic())  # Or each message would wake the server's thread.
        yield server


class _Ghosts:
    """Shows each thought in place of the last of its kind."""

    def __init__(self, api: Any, scene: Scene) -> None:
        self._api, self._scene, self._words, self._count = api, scene, node_names(scene.bodies), 0
        self._nodes: dict[tuple[object, ...], Node] = {}
        self._bodies: dict[tuple[str, str], Node] = {}
        self._passing: dict[str, list[Node]] = {}
        """For each kind, what goes with its next thought."""

    def show(self, thought: Thought, state: WorldState) -> None:
        kind = thought.kind
        passing = self._passing.setdefault(kind, [])
        for node in [*passing, *(self._bodies.values() if kind == TRIED else ())]:
            node.move(None)
        passing.clear()
        for name, pose in thought.poses.items():
            if (kind, name) in self._bodies and (pose is None or name in thought.sizes):
                self._bodies[kind, name].move(None)
            if pose is not None:
                self._bodies[kind, name] = self._body(kind, name, thought.sizes.get(name))
                self._bodies[kind, name].move(pose)
        if thought.hand is not None:
            passing.append(self._hand(kind, thought.hand[0], thought.hand[2]))
            passing[-1].move(thought.hand[1])
        if thought.strokes or thought.culprits or thought.points is not None:
            passing.append(self._marks(thought, state))
            passing[-1].move(Pose())

    def _body(self, kind: str, name: str, size: Any) -> Node:
        key = kind, name, None if size is None else tuple(np.round(size, 3))
        if key not in self._nodes:
            self._nodes[key] = node = self._new(kind, self._words[name])
            meshes = ghost_meshes(self._scene, name, size)
            if kind == BELIEVED:
                add_outline(
                    self._api, f"{node.path}/box", np.concatenate([x.vertices for x in meshes]), REACHED, 1.5
                )
            else:
                add_ghost(self._api, f"{node.path}/mesh", meshes, AMBER if kind == TRIED else IMAGINED)
        return self._nodes[key]

    def _hand(self, kind: str, hand: str, opening: float) -> Node:
        if (key := (kind, hand, round(opening, 2), "hand")) not in self._nodes:
            self._nodes[key] = node = self._new(kind, "hand")
            meshes = hand_meshes(self._scene.robot.arm_of(hand), round(opening, 2))
            add_ghost(self._api, f"{node.path}/mesh", meshes, AMBER if kind == TRIED else IMAGINED)
        return self._nodes[key]

    def _marks(self, thought: Thought, state: WorldState) -> Node:
        """The paths of strokes, boxes round the culprits, and points of overlap."""
        api, node = self._api, self._new(thought.kind, "marks")
        if thought.strokes:
            legs = [np.stack([each.path[:-1], each.path[1:]], axis=1) for each in thought.strokes]
            tones = [_tone(each.is_done, each.is_sound) for each in thought.strokes]
            colors = (
                np.repeat(tones, [2 * len(each) for each in legs], axis=0).reshape(-1, 2, 3).astype(np.uint8)
            )
            api.add_line_segments(
                f"{node.path}/strokes", np.concatenate(legs), colors, thickness=2, thickness_units="screen"
            )
        for name in (x for x in thought.culprits if x in state.poses and x not in self._scene.grounds):
            group(api, path := f"{node.path}/{self._words[name]}").move(state.poses[name])
            add_outline(api, f"{path}/box", self._scene.bodies[name].shape.corners, ALARM, 3)
        if thought.points is not None and len(thought.points):
            api.add_point_cloud(
                f"{node.path}/overlap",
                thought.points,
                ALARM,
                point_size=0.005,
                point_shape="circle",
                precision="float32",
            )
        return node

    def _new(self, kind: str, word: str) -> Node:
        self._count += 1
        return group(self._api, f"/{kind}/{word} {self._count}", is_shown=False)


def _tone(is_done: bool, is_sound: bool) -> Rgb:
    return REACHED if is_done else FAINT if is_sound else ALARM


def _add_markings(api: Any, scene: Scene) -> None:
    found = markings(scene)
    for name, word in node_names(found).items():
        add_surfaces(api, f"/regions/{word}", found[name])
    for number, zone in enumerate(scene.guardrails.keep_out):
        api.add_label(
            f"/names/zone {number}", zone.name, position=zone.pose.position + (0, 0, zone.size[2] / 2)
        )


def _add_cameras_and_reach(api: Any, scene: Scene, state: WorldState) -> None:
    for number, sensor in enumerate(scene.sensors):
        camera, path = state.placed(scene, sensor), f"/cameras/{number}"
        fov, aspect = math.radians(camera.field_of_view), camera.size[0] / camera.size[1]
        Node(api.add_camera_frustum(path, fov, aspect, scale=0.08, thickness=0.002, color=FAINT)).move(
            camera.pose
        )
        api.add_label(f"{path}/name", f"camera {camera.name}", font_screen_scale=0.8)
    for number, own in enumerate(state.for_each_hand(scene)):
        arm = scene.at(own).robot
        circle = np.column_stack([np.cos(_ROUND), np.sin(_ROUND), 0 * _ROUND])
        rings = [radius * circle + (*arm.base, 0.002) for radius in reach_at(arm, _WORKING_HEIGHT) if radius]
        legs = np.concatenate([np.empty((0, 2, 3)), *(np.stack([x[:-1], x[1:]], axis=1) for x in rings)])
        api.add_line_segments(
            f"/reach/{number}", legs, (40, 110, 200), thickness=1.5, thickness_units="screen"
        )
