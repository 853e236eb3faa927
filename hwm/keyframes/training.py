"""Training: the keyframe network on demonstrations, and the others on what exploring has found."""

from __future__ import annotations

import copy
import json
import math
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from hwm.errors import HwmError, HwmWarning, InputError, did_you_mean
from hwm.keyframes.contact.network import ContactConfig, ContactNetwork
from hwm.keyframes.contact.training import TrialExamples
from hwm.keyframes.contact.trials import Trials, holds_trials, joined, of_skills, read_trials
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.imitation import Examples
from hwm.keyframes.labels import Demonstration, first_finger_work
from hwm.keyframes.network import Config
from hwm.keyframes.objectives import OBJECTIVES, Network, Objective
from hwm.keyframes.stroke.lessons import Lesson, read_lessons
from hwm.keyframes.stroke.network import KEYFRAMES, StrokeConfig, StrokeNetwork
from hwm.keyframes.stroke.rows import FRAMES
from hwm.keyframes.stroke.training import SearchExamples
from hwm.keyframes.weights import Model, load_model, read_tensors, save_model

_RATE, _FINE_RATE, _WARM_UP = 3e-3, 5e-4, 150
_DECAY, _STROKE_DECAY = 0.02, 0.2  # Of the weights. Searches are dear, and so are few.
_PLENTY = (
    30_000  # Strokes. With fewer, a stroke network is fine-tuned gently, so that it keeps what it knows.
)
_HELD_BACK = 20  # Every so-manyth episode is for validation.
# Of a skill, for its outcomes to be forecast. With fewer, a good candidate only gets the rough ones' rate.
_FEWEST_TRIALS = 500


T = TypeVar("T")


class Point(NamedTuple):
    """One point of a training curve."""

    step: int
    loss: float
    position_mm_p50: float | None = None
    position_mm_p95: float | None = None
    auroc: float | None = None
    calibration_error: float | None = None
    stroke_auroc: float | None = None
    stroke_pose_mm: float | None = None


class Training:
    """A checkpoint beside `out` lets the same call go on after an interruption, to the same result."""

    def __init__(
        self,
        data: Sequence[Path],
        out: Path,
        steps: int,
        start: str | None = None,
        device: str = "auto",
        seed: int = 0,
        kind: str = "learned",
    ) -> None:
        """`start` is a weights file or "shipped", and `kind` a key of `OBJECTIVES`."""
        if kind not in OBJECTIVES:
            raise InputError(f"A predictor {kind!r} cannot be trained.", hint=did_you_mean(kind, OBJECTIVES))
        self._kind = kind
        if out.exists():
            raise InputError(
                "These weights exist already.", file=out, hint="Choose another --out, or delete them."
            )
        self._device, self._out, self._steps, self._seed = _device(device), out, steps, seed
        tried = [path for path in data if holds_trials(path)]
        shown = [m for path in data if path not in tried for m in read_demonstrations(path).values() if m]
        trials = [episode for path in tried for episode in read_trials(path)]
        lessons = [episode for path in tried for episode in read_lessons(path)]
        is_of_no_use = (trials and kind != "learned") or (lessons and kind not in ("learned", "dense"))
        if is_of_no_use or (tried and not (shown or start)):
            hint = "Add demonstrations or `--from shipped`, and leave --predictor at learned."
            raise InputError(
                "Trials teach only the forecast of a learned predictor.", file=tried[0], hint=hint
            )
        model = (
            None if start is None else copy.deepcopy(load_model(None if start == "shipped" else start, kind))
        )
        self._extras: dict[str, Any] = dict(model.extras) if model else {}
        self._groups: list[dict[str, Any]] = []
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            summaries = [self._take_demonstrations(shown, model), self._take_trials(trials)]
            summaries.append(self._take_lessons(lessons))
        if not any(summaries):
            message = f"No skill has the {_FEWEST_TRIALS} trials that it takes to forecast its outcomes."
            raise InputError(message, hint="Collect more episodes.")
        self._optimizer = torch.optim.AdamW(self._groups, betas=(0.9, 0.98), fused=True)
        self.summary = f"{' and '.join(filter(None, summaries))} on {self._device}"
        recipe: dict[str, Any] = {"moves": len(self._shown[0]) if self._shown else 0, "steps": steps}
        recipe |= {"from": start and Path(start).name, "seed": seed}
        recipe |= {"trials": self._tried[0].count} if self._tried else {}
        recipe |= {"strokes": self._searched[0].count} if self._searched else {}
        self._recipe = json.dumps(recipe | {"predictor": kind})
        self._checkpoint = out.with_name(f"{out.name}.checkpoint")
        self.curve: list[Point] = []
        if self._checkpoint.exists():
            self._resume()

    def _take_demonstrations(self, episodes: list[list[Demonstration]], model: Model | None) -> str:
        objective, skills = (
            OBJECTIVES[self._kind],
            sorted({m.network_input.skill for each in episodes for m in each}),
        )
        self._network = _fresh(objective, skills) if model is None else model.network
        self._shown: list[Examples] = []
        if not episodes:
            return ""
        holding = (m for each in episodes for m in each if m.network_input.holding)
        if left := Counter(m.network_input.skill for m in holding if first_finger_work(m) is None):
            moves = ", ".join(f"{count} {skill}" for skill, count in sorted(left.items()))
            message = f"moves in which the hand keeps its hold are left out: {moves}"
            warnings.warn(f"{message}. Geometry gives their keyframes.", HwmWarning, stacklevel=1)
        self._network.kind.add(skills)
        self._learn(self._network, _RATE if model is None else _FINE_RATE)
        splits = ([move for moves in split for move in moves] for split in _split(episodes))
        self._shown = [Examples(moves, objective, self._network.skills, self._device) for moves in splits]
        return f"{len(self._shown[0])} moves ({len(self._shown[1]) if self._shown[1:] else 'none'} held back)"

    def _take_trials(self, episodes: list[Trials]) -> str:
        self._tried = list[TrialExamples]()
        if not episodes:
            return ""
        counts = Counter(skill for trials in episodes for skill in trials.skill[trials.free])
        skills = sorted(skill for skill, count in counts.items() if count >= _FEWEST_TRIALS)
        if not skills and "contact" not in self._extras:
            return ""
        rate = 2 * _FINE_RATE if "contact" in self._extras else _RATE
        network = self._extras.setdefault("contact", ContactNetwork(ContactConfig(), skills))
        network.kind.add(skills)
        self._learn(network, rate)
        names = network.kind.names
        splits = [of_skills(joined(split), names) for split in _split(episodes)]
        self._tried = [TrialExamples(each, names, self._device) for each in splits if each.free.any()]
        held_back = self._tried[1].count if self._tried[1:] else "none"
        return f"{self._tried[0].count} trials ({held_back} held back)" if self._tried else ""

    def _take_lessons(self, episodes: list[list[Lesson]]) -> str:
        self._searched = list[SearchExamples]()
        if not episodes:
            return ""
        splits = ([lesson for lessons in split for lesson in lessons] for split in _split(episodes))
        self._searched = [SearchExamples(lessons, self._device) for lessons in splits]
        is_few = "strokes" in self._extras and self._searched[0].count < _PLENTY
        fresh = StrokeNetwork(StrokeConfig(frames=FRAMES if self._kind == "dense" else KEYFRAMES))
        self._learn(self._extras.setdefault("strokes", fresh), _FINE_RATE if is_few else _RATE, _STROKE_DECAY)
        held_back = self._searched[1].count if self._searched[1:] else "none"
        return f"{self._searched[0].count} strokes ({held_back} held back)"

    def _learn(self, network: torch.nn.Module, rate: float, decay: float = _DECAY) -> None:
        parameters = list(network.requires_grad_(True).to(self._device).parameters())
        self._groups.append({"params": parameters, "lr": rate, "top": rate, "weight_decay": decay})

    @property
    def step(self) -> int:
        return self.curve[-1].step if self.curve else 0

    def run(self) -> Iterator[Point]:
        """Yields a point of the curve at each checkpoint."""
        every, losses = max(10, min(250, self._steps // 10)), []
        for step in range(self.step + 1, self._steps + 1):
            generator = torch.Generator().manual_seed(self._seed * 10**9 + step)
            for group in self._optimizer.param_groups:
                group["lr"] = group["top"] * min(
                    step / _WARM_UP, 0.502 + math.cos(math.pi * step / self._steps) / 2
                )
            parts = [examples.loss(self._network, generator) for examples in self._shown[:1]]
            parts += [each.loss(self._extras["contact"], generator) for each in self._tried[:1]]
            parts += [each.loss(self._extras["strokes"], generator) for each in self._searched[:1]]
            loss = torch.stack(parts).sum()
            if not loss.isfinite():
                raise HwmError(f"Training diverged at step {step}. Try another --seed.", kind="diverged")
            self._optimizer.zero_grad()
            loss.backward()
            for group in self._optimizer.param_groups:
                torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
            self._optimizer.step()
            losses.append(loss.item())
            if step % every == 0 or step == self._steps:
                self.curve.append(Point(step, float(np.mean(losses)), *self._validate()))
                losses.clear()
                state = self._optimizer.state_dict()["state"]
                more = {
                    f"optimizer/{index}/{key}": value
                    for index, entry in state.items()
                    for key, value in entry.items()
                }
                notes = {"predictor": self._kind, "recipe": self._recipe, "curve": json.dumps(self.curve)}
                save_model(self._network, self._checkpoint, notes, more, self._extras)
                yield self.curve[-1]
        save_model(
            self._network, self._out, {"predictor": self._kind, "recipe": self._recipe}, extras=self._extras
        )
        self._checkpoint.unlink(missing_ok=True)

    def _validate(self) -> tuple[float | None, ...]:
        misses = self._shown[-1].misses(self._network) if self._shown else (None, None)
        contacts = self._tried[-1].scores(self._extras["contact"]) if self._tried else (None, None)
        return (
            *misses,
            *contacts,
            *(self._searched[-1].scores(self._extras["strokes"]) if self._searched else ()),
        )

    def _resume(self) -> None:
        tensors, metadata = read_tensors(self._checkpoint)
        if metadata.get("recipe") != self._recipe:
            message = f"This checkpoint is of another training: {metadata.get('recipe')}."
            raise InputError(
                message, file=self._checkpoint, hint="Repeat that command, or delete the checkpoint."
            )
        state: dict[int, dict[str, Tensor]] = {}
        for name in [name for name in tensors if name.startswith("optimizer/")]:
            _, index, key = name.split("/")
            state.setdefault(int(index), {})[key] = tensors.pop(name)
        saved = load_model(self._checkpoint)
        self._network.load_state_dict(saved.network.state_dict())
        for name, network in saved.extras.items():
            self._extras[name].load_state_dict(network.state_dict())
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": state})
        self.curve = [Point(*point) for point in json.loads(metadata["curve"])]


def _split(episodes: list[T]) -> list[list[T]]:
    """Those to train on, and those that are held back, if there is more than one."""
    if len(episodes) == 1:
        return [episodes]
    return [[each for k, each in enumerate(episodes) if k % _HELD_BACK], episodes[::_HELD_BACK]]


def _fresh(objective: Objective, skills: Sequence[str]) -> Network:
    network = objective.network(Config(), skills)
    for parameter in network.head[-1].parameters():
        parameter.data *= 0.1
    return network


def _device(name: str) -> torch.device:
    name = ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
    try:
        return torch.zeros(1, device=name).add(1).cpu().new_empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError, NotImplementedError):
        raise InputError(f"torch cannot use the device {name!r} here.", hint="Use --device cpu.") from None
