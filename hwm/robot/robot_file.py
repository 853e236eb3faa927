"""A robot from its URDF, and from whatever its TOML file says besides."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwm.errors import HwmWarning, InputError
from hwm.files.bundled import bundled_folder
from hwm.files.toml_file import Source, choose, fold, read_toml
from hwm.geometry.pose import Pose
from hwm.robot.arm import HAND, Robot, as_one
from hwm.robot.assembly import ACCELERATION, assembled
from hwm.robot.basing import Drive, has_wheels, mobile, on_a_chassis, on_its_wheels, planar_joints
from hwm.robot.chain import FEWEST_JOINTS, FULL, arms_of
from hwm.robot.completion import completed
from hwm.robot.end_effector import GRIPPERS, fingers_of, gripper_in
from hwm.robot.hand import Hand, NoGripper, suction_cup
from hwm.robot.home import find_home, misplacement
from hwm.robot.mounting import hand_in, held_still, placed, side_by_side, with_gripper
from hwm.robot.packages import locate
from hwm.robot.robot_keys import ArmTable, BaseTable, RobotFile, key_needed
from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint, is_urdf, read_urdf

USUAL_ROBOT = "panda"
_TABLE_HEIGHT = 0.6  # [m]


def bundled_robots() -> dict[str, Path]:
    return {file.stem: file for file in sorted((bundled_folder("assets") / "robots").glob("*.toml"))}


def load_robot(name: str | Path = USUAL_ROBOT) -> Robot:
    """Load a bundled robot by its name, or the one that a TOML, URDF, xacro or MJCF file describes."""
    return stored_robot(name, None)


def stored_robot(name: str | Path, layout: int | None) -> Robot:
    """Load a robot as a run had it whose layout file is of this format, or with None as `load_robot` does.

    A run keeps its URDF as it was simulated, so that is not `completed` again. Up to format 2, glTF's axes were the
    link's. Format 1 used the file's tool frame unchecked, and counted the opening from where the fingers stop.
    """
    file = bundled_robots().get(str(name), Path(name))
    if not file.is_file():
        hint = f"Give a URDF, a robot's TOML file, or one of: {', '.join(bundled_robots())}."
        raise InputError(f"There is no robot {str(name)!r}.", hint=hint)
    return _read(file.resolve(), file.stat().st_mtime_ns, layout)


@lru_cache(maxsize=4)
def _read(file: Path, modified: int, layout: int | None) -> Robot:
    spec, source = (
        (RobotFile(urdf=str(file)), Source(file, {}))
        if is_urdf(file)
        else read_toml(file, "robot", RobotFile)
    )
    if layout in (1, 2):
        spec = spec.model_copy(update={"gltf_up": "z"})
    robot = robot_of(spec, source, layout)
    if (
        layout is None
        and not (spec.is_placed or spec.arms or robot.shared)
        and (fault := misplacement(robot))
    ):
        hint = "The table's top is at z = 0. Say where the URDF's root is with position, roll, pitch and yaw"
        hint += ", or let it drive with base." if has_wheels(Tree(robot.urdf)) else "."
        hint += f" `hwm init {file}` writes a file for such keys." * is_urdf(file)
        raise source.at("position").error(f"with the URDF's root at the origin, {fault}", hint)
    return robot


class _Arm(NamedTuple):
    """One arm's keys, and where in the file they are."""

    keys: ArmTable
    source: Source


def robot_of(spec: RobotFile, source: Source, layout: int | None = None) -> Robot:
    """Build the robot that a robot file's keys describe. `source` places errors in that file.

    `layout` is as for `stored_robot`.
    """
    format_1 = layout == 1
    tree, arms = _whole(spec, source, as_written=layout is not None)
    name = source.file.name.partition(".")[0] if is_urdf(source.file) else source.file.stem
    planar, original = planar_joints(tree), tree.urdf
    if spec.base is None and not planar:
        return as_one({hand: _standing(name, tree, tree, arm, 0.0, format_1) for hand, arm in arms.items()})
    base, is_built = spec.base or BaseTable(), not (planar or has_wheels(tree))
    drive = Drive(base.drive == "holonomic", base.diameter, base.height, base.speed)
    if planar:
        whole = tree = Tree(held_still(tree, planar))
    else:
        whole = Tree(on_a_chassis(tree, drive) if is_built else on_its_wheels(tree))
    # A home is sought as for an arm on a table: that is the chassis's top, or else a table before the robot.
    table = base.height if is_built else _TABLE_HEIGHT
    if not is_built:  # The robot's own base may be of any height.
        chain = _chain(tree, *next(iter(arms.values())))
        waist = min(chain, key=lambda joint: joint.kind == "prismatic")
        table = min(table, tree.mount(waist.child, ())[1].position[2])
    parked = {hand: _standing(name, tree, whole, arm, table, format_1) for hand, arm in arms.items()}
    still = frozenset.intersection(*(arm.grounded for arm in parked.values()))
    return as_one({hand: mobile(arm, still, drive, is_built, original) for hand, arm in parked.items()})


def _whole(spec: RobotFile, source: Source, as_written: bool) -> tuple[Tree, dict[str, _Arm]]:
    """The URDF of all arms with their grippers, but for a base, and each arm's keys with the names in it."""
    if not spec.arms:
        return _equipped(_body(spec, source, as_written), spec, source), {HAND: _Arm(spec, source)}
    if len(spec.arms) == 1:
        raise source.at("arms").error("there is only one", "Add another, or move its keys to the top.")
    common = spec.model_dump(exclude={"arms", "base"}, exclude_unset=True)
    arms = {
        fold(hand): _Arm(ArmTable(**common | keys.model_dump(exclude_unset=True)), source.at("arms", hand))
        for hand, keys in spec.arms.items()
    }
    if any(keys.is_a_body for keys in spec.arms.values()):
        return _side_by_side(arms)
    tree = _body(spec, source, as_written)
    for arm in arms.values():
        tree = _equipped(tree, *arm)
    chains = [_chain(tree, *arm) for arm in arms.values()]
    if len({chain[-1] for chain in chains}) < len(chains):
        hint = "Give each its own flange, or its own position if they are copies of one arm."
        raise source.at("arms").error("two of them are the same arm", hint)
    # A torso would move one arm as the other works.
    shared = {joint for first, second in combinations(chains, 2) for joint in first if joint in second}
    for hand, chain in zip(arms, chains, strict=True):
        own = [joint.name for joint in chain if joint not in shared]
        arms[hand] = arms[hand]._replace(keys=arms[hand].keys.model_copy(update={"arm_joints": own}))
    return Tree(held_still(tree, shared - set(planar_joints(tree)))), arms


def _side_by_side(arms: Mapping[str, _Arm]) -> tuple[Tree, dict[str, _Arm]]:
    trees, renamed = dict[str, Tree](), dict[str, _Arm]()
    for hand, (keys, source) in arms.items():
        if any(keys.position == other.keys.position for other in renamed.values()):
            raise source.at("position").error("another arm stands there", "Give each its own position.")
        tree = trees[prefix := f"{hand}_"] = _equipped(_body(keys, source), keys, source)
        update = {
            "arm_joints": [prefix + joint.name for joint in _chain(tree, keys, source)],
            "finger_joints": keys.finger_joints and [prefix + name for name in keys.finger_joints],
            "flange": None,
            "suction_cup": keys.suction_cup and prefix + keys.suction_cup,
            "tool_frame": keys.tool_frame and prefix + keys.tool_frame,
            "heading": keys.yaw if keys.heading is None else keys.heading,
        }
        renamed[hand] = _Arm(keys.model_copy(update=update), source)
    return Tree(side_by_side(trees)), renamed


def _body(keys: ArmTable, source: Source, as_written: bool = False) -> Tree:
    """The URDF that the keys name, where they put it."""
    if keys.urdf is None:
        raise source.at("urdf").error("this key is missing", 'Write urdf = "arm.urdf".')
    arguments = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in keys.xacro_args.items()
    }
    tree = _tree_of(keys.urdf, arguments, keys, source.at("urdf"), as_written)
    if not keys.is_placed:
        return tree
    return Tree(placed(tree, Pose.from_angles(keys.position or (0, 0, 0), keys.roll, keys.pitch, keys.yaw)))


def _equipped(tree: Tree, keys: ArmTable, source: Source) -> Tree:
    """With the gripper that the keys name. All the names that they give are checked."""
    _check_names(tree, keys, source, ("arm_joints", "flange"))
    if keys.gripper is not None:
        tree = _mounted(tree, _arm(tree, keys, source, ()), keys, source)
    _check_names(tree, keys, source, ("finger_joints", "suction_cup", "tool_frame"))
    return tree


def _chain(tree: Tree, keys: ArmTable, source: Source) -> list[UrdfJoint]:
    fingers = [tree.urdf.joints[name].child for name in keys.finger_joints or ()]
    return _arm(tree, keys, source, (keys.tool_frame, keys.suction_cup, *fingers))


def _standing(name: str, tree: Tree, whole: Tree, arm: _Arm, table: float, format_1: bool) -> Robot:
    """One arm of `tree`, which `whole` has on its base if there is one. Its home is over a table of that height."""
    keys, source = arm
    chain = _chain(tree, keys, source)
    gripper, tool = gripper_in(Hand(tree, chain[-1].child), keys, source, format_1)
    acceleration = keys.acceleration or (ACCELERATION if keys.tool_frame else None)
    robot = assembled(name, whole, [whole.urdf.joints[j.name] for j in chain], gripper, tool, acceleration)
    robot, lowered = replace(robot, heading=keys.heading or 0.0), robot.origins.copy()
    lowered[0, 2, 3] -= table * (keys.home is None)
    return replace(robot, home=_home(replace(robot, origins=lowered), keys, source, format_1))


def _tree_of(
    name: str, xacro_args: Mapping[str, str], keys: ArmTable, place: Source, as_written: bool = False
) -> Tree:
    try:
        file = locate(name.replace("\\", "/"), place.file)
    except InputError as error:
        raise place.error(error.message, error.hint) from None
    urdf = read_urdf(file, xacro_args, needed=["collision"])
    for warning in dict.fromkeys(urdf.warnings):
        warnings.warn(warning, HwmWarning, stacklevel=1)
    for mesh in urdf.root.iter("mesh") if keys.gltf_up == "z" else ():
        mesh.set("up", "z")
    return Tree(urdf if as_written else completed(urdf))


def _check_names(tree: Tree, spec: ArmTable, source: Source, keys: tuple[str, ...]) -> None:
    for key in keys:
        known, value = tree.urdf.joints if key.endswith("joints") else tree.urdf.links, getattr(spec, key)
        for name in [value] if isinstance(value, str) else value or ():
            if name not in known:
                raise source.at(key).error(f"the URDF has no {name!r}", choose(name, known))
            if isinstance(value, list) and value.count(name) > 1:
                raise source.at(key).error(f"{name!r} is there twice", "Name each joint once.")


def _arm(tree: Tree, spec: ArmTable, source: Source, beyond: tuple[str | None, ...]) -> list[UrdfJoint]:
    """Return the arm's joints: those that the file names, or else the one chain that leads to the links `beyond`."""
    if spec.arm_joints is not None or spec.flange is not None:
        key = "flange" if spec.arm_joints is None else "arm_joints"
        last = tree.urdf.joints[spec.arm_joints[-1]].child if spec.arm_joints else spec.flange or tree.root
        arm = tree.chain(last)
        if len(arm) < FEWEST_JOINTS or spec.arm_joints not in (None, [joint.name for joint in arm]):
            found = ", ".join(joint.name for joint in arms_of(tree)[0]) or "none"
            message = "expected the end of four or more" if key == "flange" else "expected the four or more"
            raise source.at(key).error(
                f"{message} joints from the base to the hand, in order", f"The URDF has: {found}."
            )
    else:
        arms = arms_of(tree)
        arms = [arm for arm in arms if len(arm) >= FULL] or [arm for arm in arms if len(arm) >= FEWEST_JOINTS]
        if not arms:
            count = len(arms_of(tree)[0])
            message = (
                f"This arm has {count} joints, and hwm needs four or more to place its hand and turn it."
            )
            raise InputError(message, file=tree.urdf.file)
        # A ball caster is a chain too, of joints that all turn without end.
        arms = [arm for arm in arms if any(joint.kind != "continuous" for joint in arm)] or arms
        arms = [arm for arm in arms if any(x and tree.chain(x)[: len(arm)] == arm for x in beyond)] or arms
        if arms[1:]:
            raise key_needed(
                source, "flange", [arm[-1].child for arm in arms], f"the URDF has {len(arms)} arms"
            )
        (arm,) = arms
    for joint in arm:
        if (
            joint.kind not in ("revolute", "continuous", "prismatic")
            or joint.mimic
            or joint.lower >= joint.upper
        ):
            why = (
                "follows another"
                if joint.mimic
                else f"is {joint.kind}, from {joint.lower:g} to {joint.upper:g}"
            )
            hint = "Each joint of the arm must turn or slide by itself, over a range. Make any other fixed."
            raise InputError(f"The joint {joint.name!r} {why}.", file=tree.urdf.file, hint=hint)
    return arm


def _mounted(tree: Tree, arm: list[UrdfJoint], spec: ArmTable, source: Source) -> Tree:
    """Return the tree with the gripper that the file names mounted on the arm."""
    name, place = str(spec.gripper), source.at("gripper")
    if name not in GRIPPERS and not is_urdf(name):
        raise place.error(f"there is no gripper {name!r}", f"{choose(name, GRIPPERS)} Or give a URDF.")
    hand = hand_in(_tree_of(GRIPPERS.get(name, name), {}, spec, place))
    cup = spec.suction_cup if spec.suction_cup in hand.links else None if hand.joints else hand.outermost()
    try:
        tool = suction_cup(hand, cup, None)[1] if cup else fingers_of(hand).tool()
    except NoGripper as fault:
        raise place.error(
            f"hwm cannot use this gripper: {fault}", "For a cup, name its link as suction_cup."
        ) from None
    return Tree(with_gripper(tree, arm, hand, tool))


def _home(robot: Robot, spec: ArmTable, source: Source, format_1: bool) -> np.ndarray:
    place = source.at("home")
    if spec.home is None:
        if (home := find_home(robot)) is None:
            if robot.waist[0] > 2:
                message = "This arm only slides, up to its wrist, and hwm finds no way to work with it."
                hint = "It needs an arm that turns at its base, which may ride on a rail or a lift."
                raise InputError(message, file=robot.urdf.file, hint=hint)
            base = robot.frames(robot.home)[0, :3, 3].round(2).tolist()
            hint = "The table's top is at z = 0, in front of the origin. Say where the URDF's root is with position"
            hint += ", or give a posture as home."
            raise source.at("position").error(f"from {base}, the hand cannot point down over the table", hint)
        return home
    if len(spec.home) != len(robot.home):
        raise place.error(f"there are {len(spec.home)} values for {len(robot.home)} arm joints")
    for name, value, lower, upper in zip(robot.arm_joints, spec.home, robot.lower, robot.upper, strict=True):
        if not lower <= value <= upper:
            unit = "metres" if robot.urdf.joints[name].kind == "prismatic" else "radians"
            raise place.error(
                f"{name} at {value} is past its limit", f"It ranges over {lower}..{upper} {unit}."
            )
    home = np.array(spec.home, dtype=float)
    if not format_1 and (height := robot.tool(home).position[2]) < 0:
        raise place.error(
            f"it puts the hand {-1000 * height:.0f} mm under the table's top", "Leave the key out."
        )
    return home
