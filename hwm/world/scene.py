"""What is known for good (`Scene`), what changes (`WorldState`), and what the agent takes it to be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self, TypeAlias

import numpy as np

from hwm.geometry.parts import Color
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity, Shape
from hwm.geometry.textures import swatch_of, textured
from hwm.robot.arm import HAND, Robot
from hwm.world.cameras import Camera, default_cameras
from hwm.world.light import USUAL_LIGHT, Light

TABLE = "table"
FLOOR = "floor"
"""The names that files and bindings give the ground: the second in a room. Code asks `Scene.grounds` instead."""
PHYSICS = 3
Reservations: TypeAlias = Mapping[str, tuple[Pose, float]]
"""For each thing that is yet to be set down: its pose in an arrangement, and its least gap there, in [m]."""
_MARKING = 0.003  # [m]


@dataclass(frozen=True, eq=False)
class Physical:
    """The properties of a body that no camera shows."""

    mass: float
    friction: float
    center_of_mass: Array
    """In the body's own frame."""


@dataclass(frozen=True, eq=False)
class Particles:
    """Equally likely guesses at a body's physics: rows of its mass, its friction and its centre of mass, (N, 5)."""

    values: Array

    def __getitem__(self, row: int) -> Physical:
        return _physical(self.values[row % len(self.values)])

    @cached_property
    def mean(self) -> Physical:
        return _physical(self.values.mean(axis=0))


def _physical(row: Array) -> Physical:
    return Physical(float(row[0]), float(row[1]), row[2:])


@dataclass(frozen=True, eq=False)
class Body:
    """One named rigid thing in a scene, with all about it that never changes.

    A model with joints is a tree of bodies: the whole is its root, and each part is a link with the joint above it.
    """

    name: str
    shape: Shape
    color: Color = (0.6, 0.6, 0.6)
    mass: float = 0.05
    fixed: bool = False
    obstacle: bool = False
    """The PDDL does not name it, so it is to be left where it is."""
    friction: float = 0.8
    part_of: str | None = None
    """The body whose model this is a link of. The two, and its other parts, never collide."""
    known: bool = True
    """If not, the agent is given a placeholder for it, and perception builds its shape."""
    top_color: Color | None = None
    """The colour of a cap that shows the cameras which way up it is. None if it has no such mark."""
    tolerance: float = 0.005
    """How far from its centre that of another body may be, and still be `at` it, in [m]."""
    angle_tolerance: float = 0.1
    """The same for the turn between the two, in [rad]."""
    any_height: bool = False
    """It is a pose that was given no height, so what is `at` it may be at any."""
    parent: str | None = None
    """The moving part that carries this one, as a door carries its lever. With None, it is on the whole itself."""
    least: Physical | None = None
    most: Physical | None = None
    """The ends of the ranges that its physics were drawn from. The agent is told only these."""
    located: bool = True
    """If not, the agent is not told what `:init` says of where it is."""
    texture: bytes | None = field(default=None, repr=False)
    """A PNG that is on each of its sides, in place of its colour."""
    swatch: Array | None = field(default=None, repr=False)
    """Colours that it may show, (N, 3) in 0..1, if those are all that the agent is told of its looks. N may be 0."""
    has_picture: bool = False
    """Whether the swatch is from a reference picture."""

    @cached_property
    def drawn(self) -> Shape:
        """Its shape, with its texture."""
        return self.shape if self.texture is None else textured(self.shape, self.texture)

    @cached_property
    def looks(self) -> Array:
        """Colours from all over it, but for a mark on its top, as a `swatch` has them."""
        return swatch_of(self.drawn, self.color) if self.swatch is None else self.swatch

    @cached_property
    def physical(self) -> Physical:
        return Physical(self.mass, self.friction, self.shape.center_of_mass)

    @property
    def colors(self) -> list[Color]:
        """All that it shows."""
        own = self.drawn.colors(self.color)
        return own if self.top_color is None else [*own, self.top_color]

    @property
    def whole(self) -> str:
        return self.part_of or self.name

    @property
    def paint(self) -> bool:
        """Whether it is a marking with no edge: things on it rest at the level of its underside."""
        return self.fixed and self.shape.flat and bool(self.shape.size[2] <= _MARKING)


@dataclass(frozen=True, eq=False)
class Zone:
    """A box that neither the robot nor what it holds may enter."""

    name: str
    pose: Pose
    size: Array


@dataclass(frozen=True)
class Guardrails:
    """The limits that every motion must keep, as the scene file sets them."""

    keep_out: tuple[Zone, ...] = ()
    clearance: float = 0.0
    """Least distance from the robot and its load to any obstacle, in [m]. At 0, touching is a breach."""
    upright: frozenset[str] = frozenset()
    """Objects that may not be tilted."""
    max_tilt: float = 0.26  # [rad]
    tool_speed: float = 1.5  # [m/s]
    contact_force: float = 120.0  # [N]
    impact_speed: float = 2.0
    """The most with which a thing may land or be struck, in [m/s]."""


@dataclass(frozen=True, eq=False)
class Scene:
    """The static knowledge that the agent is given. It holds no pose of anything that can move."""

    robot: Robot
    bodies: Mapping[str, Body]
    """Every body, the grounds included."""
    fixtures: Mapping[str, Pose]
    """The poses of the fixed bodies. That of a part with a `parent` is with the joints above it at zero."""
    guardrails: Guardrails = Guardrails()
    physics_hz: int = 240
    """A multiple of 120."""
    physics: int = PHYSICS
    """The version of the simulator's settings. A stored run keeps its own, so that it replays."""
    cameras: tuple[Camera, ...] = ()
    """Those of the scene file, which take the place of the default two."""
    grounds: tuple[str, ...] = (TABLE,)
    """The fixtures that are open surfaces, on which a thing may lie anywhere. What has no place goes on the first."""
    light: Light = USUAL_LIGHT
    """The agent is never told of another than the usual one."""

    def at(self, state: WorldState) -> Scene:
        """The same with the arm that is at work in a state, parked where that has it."""
        scene = self.for_hand(state.hand)
        robot = scene.robot.at(state.joints)
        return scene if robot is scene.robot else replace(scene, robot=robot)

    def for_hand(self, hand: str) -> Scene:
        """The same with one of several arms as its `robot`."""
        return self if self.robot.arm_of(hand) is self.robot else self._by_hand[hand]

    @cached_property
    def _by_hand(self) -> dict[str, Scene]:
        return {hand: replace(self, robot=arm) for hand, arm in self.robot.arms.items()}

    @cached_property
    def sensors(self) -> tuple[Camera, ...]:
        return self.cameras or default_cameras(self.robot)

    @cached_property
    def movable(self) -> tuple[str, ...]:
        return tuple(name for name, body in self.bodies.items() if not body.fixed)

    @cached_property
    def jointed(self) -> tuple[str, ...]:
        return tuple(name for name, body in self.bodies.items() if body.shape.joint)

    @cached_property
    def mounted(self) -> tuple[str, ...]:
        """The parts that have a `parent`, each after its own."""
        return tuple(
            sorted((x for x in self.bodies if self.bodies[x].parent), key=lambda x: len(self.lineage(x)))
        )

    def lineage(self, name: str) -> list[str]:
        """A body, and then each moving part that carries it."""
        parent = self.bodies[name].parent
        return [name] if parent is None else [name, *self.lineage(parent)]

    def fixtures_at(self, travel: Mapping[str, float]) -> Mapping[str, Pose]:
        """The poses of the fixed bodies with their joints at these shares of their travel."""
        if not self.mounted:
            return self.fixtures
        poses = dict(self.fixtures)
        for name in self.mounted:
            parent = self.lineage(name)[1]
            joint = self.bodies[parent].shape.joint
            assert joint is not None
            mount = self.fixtures[parent].inverse() @ self.fixtures[name]
            poses[name] = poses[parent] @ joint.motion(travel.get(parent, 0.0)) @ mount
        return poses


@dataclass(frozen=True)
class HandState:
    """What one hand is doing."""

    opening: float
    """The gap between its fingers, in [m]."""
    held: str | None = None
    joints: Array = field(default_factory=lambda: np.empty(0), compare=False)
    """Those of its arm, without a base's."""


@dataclass(frozen=True, eq=False)
class WorldState:
    """One moment: true, believed or imagined. `joints`, `opening` and `held` are of the hand that is at work."""

    joints: Array
    opening: float
    """The gap between the fingers, in [m]."""
    poses: Mapping[str, Pose]
    """Every body whose place is known, fixtures included."""
    travel: Mapping[str, float] = field(default_factory=dict)
    """For each drawer, door and button, the share of its travel."""
    held: str | None = None
    contacts: Mapping[tuple[str, str], Array] | None = None
    """For each pair that touches, either way round, rows of a point and of the normal that pushes on the first.

    Only a simulator knows them; None lets relations go by distance.
    """
    shapes: Mapping[str, Shape] = field(default_factory=dict, kw_only=True)
    """Shapes that take the place of the scene's, as those do that perception has worked out."""
    physics: Mapping[str, Physical] = field(default_factory=dict, kw_only=True)
    """The same for masses, frictions and centres of mass."""
    hand: str = field(default=HAND, kw_only=True)
    """The name of the hand that is at work."""
    idle_hands: Mapping[str, HandState] = field(default_factory=dict, kw_only=True)
    """The robot's other hands, by their names."""

    @property
    def hands(self) -> dict[str, HandState]:
        return {self.hand: HandState(self.opening, self.held), **self.idle_hands}

    def is_in_a_hand(self, name: str) -> bool:
        return self.held == name or any(hand.held == name for hand in self.idle_hands.values())

    @property
    def in_hands(self) -> list[str]:
        """All that is held."""
        return list(dict.fromkeys(hand.held for hand in self.hands.values() if hand.held is not None))

    def holders(self, name: str | None) -> list[str]:
        """The hands that hold a thing, or with None those that are empty."""
        return [hand for hand, own in self.hands.items() if own.held == name]

    def with_hand(self, scene: Scene, hand: str) -> Self:
        """The same moment, with another hand as the one that is at work."""
        if hand not in self.idle_hands:
            return self
        shared, idle = scene.robot.shared, dict(self.idle_hands)
        chosen = idle.pop(hand)
        idle[self.hand] = HandState(self.opening, self.held, self.joints[shared:])
        joints = np.concatenate([self.joints[:shared], chosen.joints])
        return replace(
            self, hand=hand, joints=joints, opening=chosen.opening, held=chosen.held, idle_hands=idle
        )

    def for_each_hand(self, scene: Scene) -> list[Self]:
        """The same moment for each hand in turn, in the robot's order."""
        return [self.with_hand(scene, arm.hand) for arm in scene.robot.every_arm]

    def tool(self, scene: Scene) -> Pose:
        """The pose of the hand that is at work."""
        return scene.robot.arm_of(self.hand).tool(self.joints)

    def link_pose(self, scene: Scene, link: str) -> Pose:
        arm = scene.robot.arm_with(link)
        own = self.with_hand(scene, arm.hand)
        return arm.link_pose(link, own.joints, own.opening)

    def placed(self, scene: Scene, camera: Camera) -> Camera:
        """A camera in the world, if it rides on the robot."""
        arm = scene.robot.arm_with(camera.link or "")
        own = self.with_hand(scene, arm.hand)
        return camera.placed(arm, own.joints, own.opening)

    def base(self, scene: Scene) -> Pose:
        """A level frame on the ground under the robot, with x the way that it faces. It follows from the joints."""
        return scene.robot.arm_of(self.hand).base_at(self.joints)

    def physical(self, scene: Scene, name: str) -> Physical:
        """A body's mass, friction and centre of mass in this state. As with `shape`, the scene is not to be asked."""
        if name in self.physics:
            return self.physics[name]
        body = scene.bodies[name]
        return (
            Physical(body.mass, body.friction, self.shapes[name].center_of_mass)
            if name in self.shapes
            else body.physical
        )

    def body(self, scene: Scene, name: str) -> Body:
        """The scene's, with the shape and the physics that it has in this state."""
        if name not in self.shapes and name not in self.physics:
            return scene.bodies[name]
        physical = self.physical(scene, name)
        shape = _with_center_of_mass(self.shape(scene, name), tuple(physical.center_of_mass))
        return replace(scene.bodies[name], shape=shape, mass=physical.mass, friction=physical.friction)

    def shape(self, scene: Scene, name: str) -> Shape:
        """What a body is like in this state. Whatever plans or acts asks this, and not the scene."""
        return self.shapes.get(name) or scene.bodies[name].shape


@dataclass(frozen=True, eq=False)
class Belief(WorldState):
    """An estimated or imagined state. An object that was never seen, or is missing, has no pose."""

    points: Mapping[str, Array] = field(default_factory=dict)
    """What the cameras saw of each body: rows of x, y, z in its own frame, and r, g, b in 0..1."""
    lost: frozenset[str] = frozenset()
    """Objects that were seen to have left the table."""
    particles: Mapping[str, Particles] = field(default_factory=dict, kw_only=True)
    """For each body whose physics are uncertain. `physics` has their means."""
    glimpses: Mapping[str, Pose] = field(default_factory=dict, kw_only=True)
    """About where those things are that have no pose, but have been caught sight of."""
    shown: Mapping[str, int] = field(default_factory=dict, kw_only=True)
    """How many points of each body the last look gave."""
    reserved: Reservations = field(default_factory=dict, kw_only=True)
    """What the last placement has left room for. A look forgets it."""
    eyes: Callable[[Belief], tuple[Any, ...]] | None = field(default=None, kw_only=True, repr=False)
    """What gives it its `views`."""

    @cached_property
    def views(self) -> tuple[Any, ...]:
        """A `View` for each camera: what it saw, or for an imagined state what it would see."""
        return () if self.eyes is None else self.eyes(self)

    def without(self, names: Collection[str]) -> Belief:
        """The same with no pose for these bodies."""
        return (
            replace(self, poses={x: pose for x, pose in self.poses.items() if x not in names})
            if names
            else self
        )


@lru_cache(maxsize=64)
def _with_center_of_mass(shape: Shape, centre: tuple[float, ...]) -> Shape:
    """The same object each time, since what is worked out about a shape is kept by its identity."""
    return shape if centre == tuple(shape.center_of_mass) else replace(shape, center_of_mass=np.array(centre))


def contacts_of(points: Iterable[tuple[tuple[str, str], Sequence[float]]]) -> dict[tuple[str, str], Array]:
    """`WorldState.contacts`, from a pair of bodies and a row for each point, given one way round."""
    rows: defaultdict[tuple[str, str], list[Sequence[float]]] = defaultdict(list)
    for (first, second), row in points:
        rows[first, second].append(row)
        rows[second, first].append((*row[:3], -row[3], -row[4], -row[5]))
    return {pair: np.array(own) for pair, own in rows.items()}


def shaped(scene: Scene, state: WorldState) -> Scene:
    """The scene with the shapes that `state` has, for what takes a scene and no state."""
    if not state.shapes:
        return scene
    bodies = {name: replace(body, shape=state.shape(scene, name)) for name, body in scene.bodies.items()}
    return replace(scene, bodies=bodies)


def bounds(scene: Scene, state: WorldState, name: str, frame: Pose | None = None) -> tuple[Array, Array]:
    """The lowest and highest corner of a body's bounding box, in the world or in `frame`."""
    shape, pose = state.shape(scene, name), state.poses[name]
    corners = shape.corners
    if shape.joint is not None:
        # The handle is left out: the top of a cabinet is no larger for it.
        corners = np.clip(corners, -shape.size / 2, shape.size / 2)
    points = (pose if frame is None else frame.inverse() @ pose).apply(corners)
    return points.min(axis=0), points.max(axis=0)


def cavity_frame(scene: Scene, state: WorldState, name: str, cavity: Cavity | None = None) -> Pose:
    """The centre of one of a container's cavities, by default the largest, wherever its drawer has slid to."""
    shape, pose = state.shape(scene, name), state.poses[name]
    cavity = cavity or shape.cavity
    assert cavity is not None
    if cavity.moving and shape.joint is not None:
        pose = pose @ shape.joint.motion(state.travel.get(name, 0.0))
    return pose @ cavity.pose


def handle_frame(scene: Scene, state: WorldState, name: str, travel: float | None = None) -> Pose:
    """Where a part's handle is, or where it would be at another share of its travel."""
    joint = scene.bodies[name].shape.joint
    assert joint is not None
    return (
        state.poses[name]
        @ joint.motion(state.travel.get(name, 0.0) if travel is None else travel)
        @ joint.handle
    )
