"""A small policy that is cloned from exported demonstrations, with more or less of the guidance of hwm."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from hwm.geometry.pose import Array
from hwm.motion.hand_control import FULL

GIVEN = ("goal", "subgoal", "keyframe")
"""Each adds to those before it."""
_PICTURES = ("agentview_image", "robot0_eye_in_hand_image", "keyframe_image")
_NUMBERS = ("robot0_eef_pos", "robot0_eef_quat", "robot0_gripper_qpos")
_MARKS = ("subgoal", "keyframe", "keyframe_image")
_WORDS, _WIDTH, _BATCH, _RATE = 12, 256, 64, 2e-3
_AHEAD = 3  # Actions whose mean motion and last grip are learned, or a policy at rest would stay so.
_EARLY = 2  # Rows by which the guide may go on to the next keyframe before the demonstrator has arrived.
_SCALES = np.array([0.004, 0.02, 0.1, 0.4])  # [m]
_JITTER = 0.004  # [m]

Batch = Mapping[str, Array]


class Policy(nn.Module):
    """A small visuomotor policy for behaviour cloning. `given` is one of `GIVEN`, and says what guidance it sees.

    What it is not given is blanked, so that all three have the same network. The input `goal` numbers the
    task.
    """

    def __init__(self, given: str) -> None:
        super().__init__()
        self._sees_subgoal, self.sees_keyframe = given != "goal", given == "keyframe"
        self.words = nn.Embedding(4 * _WORDS, 32)
        self.eyes = nn.ModuleList([_Eye(6, 128), _Eye(3, 128)])
        sizes = (128 + 2 * 64 + 10 + 3 * len(_SCALES) + 8, _WIDTH, _WIDTH, _WIDTH)
        layers = (
            part for a, b in zip(sizes, sizes[1:], strict=False) for part in (nn.Linear(a, b), nn.SiLU())
        )
        self.head = nn.Sequential(*layers, nn.Linear(_WIDTH, 8))

    def forward(self, seen: Batch) -> Tensor:
        """The hand's motion, the logit of squeezing, and how far to open otherwise."""
        words = np.column_stack([seen["goal"], seen["subgoal"] * self._sees_subgoal]) + _WORDS * np.arange(4)
        told = self.words(torch.from_numpy(words)).flatten(1)
        side, wrist, imagined = (
            torch.from_numpy(seen[key]).permute(0, 3, 1, 2) / 128 - 1 for key in _PICTURES
        )
        views = torch.cat([side, imagined * self.sees_keyframe], dim=1), wrist
        looks = [eye(view, told) for eye, view in zip(self.eyes, views, strict=True)]
        numbers = np.hstack([_proprioception(seen), _way(seen) * self.sees_keyframe])
        return self.head(torch.cat([told, *looks, torch.from_numpy(numbers).float()], dim=1))

    @torch.no_grad()
    def act(self, seen: Batch, goal: int) -> Array:
        blank = {
            "subgoal": np.zeros(3, np.int64),
            "keyframe": np.eye(8)[6],
            "keyframe_image": seen[_PICTURES[0]],
        }
        one = {key: np.asarray(value)[None] for key, value in {**blank, **seen, "goal": goal}.items()}
        *motion, squeezes, opening = self(one)[0].tolist()
        return np.clip([*motion, 1.0 if squeezes > 0 else -max(opening, 0.1)], -1, 1)


class _Eye(nn.Module):
    """A convolutional encoder with a spatial softmax over 32 features, conditioned on the goal and the subgoal."""

    def __init__(self, colours: int, told: int) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(colours, 16, 4, 4), nn.ReLU())
        self.film, self.second = nn.Linear(told, 32), nn.Conv2d(16, 32, 3, padding=1)

    def forward(self, picture: Tensor, told: Tensor) -> Tensor:
        gain, bias = self.film(told)[:, :, None, None].chunk(2, dim=1)
        maps = self.second((self.first(picture) * (1 + gain) + bias).relu())
        weights = (4 * maps).flatten(2).softmax(dim=2).view_as(maps)
        return torch.cat([weights.sum(k) @ torch.linspace(-2, 2, maps.shape[5 - k]) for k in (2, 3)], dim=1)


def _proprioception(seen: Batch) -> Array:
    axes = Rotation.from_quat(seen["robot0_eef_quat"]).as_matrix()[:, :, 1:].reshape(-1, 6)
    return np.hstack(
        [4 * (seen["robot0_eef_pos"] - (0.5, 0, 0.1)), axes, 50 * seen["robot0_gripper_qpos"][:, :1] - 1]
    )


def _way(seen: Batch) -> Array:
    """Return features of the displacement and the turn from the hand to the keyframe, and of its opening."""
    aim, opening = seen["keyframe"], seen["keyframe"][:, 7:]
    turn = (Rotation.from_quat(aim[:, 3:7]) * Rotation.from_quat(seen["robot0_eef_quat"]).inv()).as_rotvec()
    way = np.tanh((aim[:, :3] - seen["robot0_eef_pos"])[:, :, None] / _SCALES).reshape(len(aim), -1)
    return np.hstack([way, turn, np.tanh(10 * turn), 25 * opening, opening == 0])


def read_demonstrations(files: Sequence[Path]) -> dict[str, Array]:
    """All rows of robomimic files, each of which is one goal. `last` is the last row of each row's episode."""
    columns: dict[str, list[Array]] = {}
    rows = 0
    for goal, path in enumerate(files):
        with h5py.File(path) as file:
            for demo in file["data"].values():
                count, actions = demo.attrs["num_samples"], demo["actions"][()]
                own = {key: demo["obs"][key][()] for key in {*_PICTURES, *_NUMBERS, *_MARKS}}
                own |= {
                    "actions": actions,
                    "goal": np.full(count, goal),
                    "last": np.full(count, rows + count - 1),
                }
                rows += count
                for key, values in own.items():
                    columns.setdefault(key, []).append(values)
    return {key: np.concatenate(columns.pop(key)) for key in list(columns)}


def train(policy: Policy, data: Batch, steps: int, rng: np.random.Generator) -> Iterator[float]:
    """Train a policy in place by behaviour cloning, and yield each step's loss."""
    optimiser = torch.optim.AdamW(policy.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        rows = rng.integers(len(data["last"]), size=_BATCH)
        later = np.minimum(rows[:, None] + np.arange(_AHEAD), data["last"][rows, None])
        marked = later[np.arange(_BATCH), rng.integers(_EARLY + 1, size=_BATCH)]
        seen = {key: values[marked if key in _MARKS else rows] for key, values in data.items()}
        motion, grip = (
            data["actions"][later, :6].mean(axis=1),
            torch.from_numpy(data["actions"][later[:, -1], 6]),
        )
        if policy.sees_keyframe:  # Had the keyframe been a little elsewhere, the hand would have gone there.
            shift = rng.normal(0, _JITTER, (_BATCH, 3))
            seen["keyframe"][:, :3] += shift
            motion[:, :3] += shift / FULL[:3] / _AHEAD
        answer = policy(seen)
        loss = (
            4 * nn.functional.smooth_l1_loss(answer[:, :6], torch.from_numpy(motion), beta=0.02)
            + nn.functional.binary_cross_entropy_with_logits(answer[:, 6], (grip > 0).float())
            + ((answer[:, 7] + grip).abs() * (grip < 0)).mean()
        )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        yield loss.item()
