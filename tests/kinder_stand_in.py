"""A stand-in that answers as KinDER does."""

from collections.abc import Sequence

import numpy as np

from hwm.bridges.kinder.client import ServerReply
from hwm.files.bundled import bundled_folder
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot

ROBOT_FILE = bundled_folder("assets") / "exam" / "gen3.toml"
HALVES = {
    "target_region": (0.04, 0.03, 0.005),
    "target_block": (0.032, 0.024, 0.025),
    "obstruction0": (0.025, 0.015, 0.02),
}


class StandIn:
    """KinDER's frame, features and grasping rule, without its collisions."""

    def __init__(self, generous: bool = True, jammed: bool = False) -> None:
        self.robot, self.generous, self.jammed, self.resets = load_robot(ROBOT_FILE), generous, jammed, 0

    def reset(self, task: str, seed: int) -> ServerReply:
        self.resets, self.base, self.joints = self.resets + 1, -0.12, self.robot.home
        self.held: tuple[str, Pose] | None = None
        self.poses = {
            "target_region": Pose.at((0.3, 0.15, 0.08)),
            "target_block": Pose.at((0.35, -0.2, 0.1)),
            "obstruction0": Pose.at((0.342, 0.15, 0.105)),  # Its centre is past the region's edge.
        }
        return self._answer()

    def step(self, action: Sequence[float]) -> ServerReply:
        assert len(action) == 11 and np.abs(action[:10]).max() <= 0.2
        self.base += action[0]
        self.joints = self.joints if self.jammed else self.joints + action[3:10]
        hand = self.robot.tool(self.joints).shifted((self.base + 0.1199, 0, 0.075))
        if self.held:
            self.poses[self.held[0]] = hand @ self.held[1]
        for name, pose in self.poses.items():
            if not self.held and action[10] < 0 and (np.abs(pose.local(hand.position)) < HALVES[name]).all():
                self.held = name, hand.inverse() @ pose
        self.held = None if action[10] > 0 else self.held
        return self._answer()

    def _answer(self) -> ServerReply:
        robot = {"pos_base_x": self.base, "pos_base_y": 0.0, "finger_state": 0.3 if self.held else 0.0}
        objects = {"robot": robot | {f"joint_{k + 1}": q for k, q in enumerate(self.joints)}}
        keys = [f"pose_{k}" for k in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        keys += ["half_extent_x", "half_extent_y", "half_extent_z", "grasp_active"]
        for name, pose in self.poses.items():
            grasped = self.held is not None and self.held[0] == name
            objects[name] = dict(zip(keys, (*pose.as_array(), *HALVES[name], grasped), strict=True))
        there = self.poses["target_block"].distance(Pose.at((0.3, 0.15, 0.11))) < 0.012
        return ServerReply(
            objects, self.generous and there and not self.held, (0.3, 0, -0.175, 0.2, 0.4, 0.25)
        )
