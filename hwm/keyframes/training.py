"""Training the keyframe network, with LoopFormer's shortcut consistency."""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hwm.errors import HwmError, InputError, did_you_mean
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.labels import Demonstration
from hwm.keyframes.network import FULL_LOOPS, Config, Encoding, Inputs, even_schedule, inputs_of
from hwm.keyframes.network_input import OTHER, POINTS
from hwm.keyframes.objectives import OBJECTIVES, Network, Objective, Thought
from hwm.keyframes.weights import load_model, read_tensors, save_model

BATCH = 64
_RATE, _FINE_RATE, _WARM_UP = 3e-3, 5e-4, 150
_SHORTCUT = 0.1  # The weight of the short schedule's loss, and of its consistency with the full one.
_HELD_BACK = 20  # Every so-manyth episode is for validation.


class Point(NamedTuple):
    step: int
    loss: float
    position_mm_p50: float
    position_mm_p95: float


class Examples:
    def __init__(
        self,
        demonstrations: Sequence[Demonstration],
        objective: Objective,
        skills: Sequence[str],
        device: torch.device,
    ) -> None:
        pairs = [
            (each.network_input, labels) for each in demonstrations if (labels := objective.labels(each))
        ]
        if not pairs:
            raise InputError("No demonstration opens or closes the gripper, so there is nothing to learn.")
        self.inputs = Inputs(
            *(tensor.to(device) for tensor in inputs_of([each for each, _ in pairs], skills))
        )
        columns = [
            torch.tensor(np.array([getattr(labels, key) for _, labels in pairs]))
            for key in objective.targets._fields
        ]
        self.targets: Any = objective.targets(
            *(c.to(device, torch.float32 if c.is_floating_point() else None) for c in columns)
        )
        # Rare motions are drawn more often than their share, though less often than common ones.
        groups = (self.inputs.skill * 100 + self.targets.mode).cpu()
        self._weights = torch.bincount(groups)[groups].float() ** -0.35

    def __len__(self) -> int:
        return len(self._weights)

    def batch(self, generator: torch.Generator) -> tuple[Inputs, Any]:
        rows = torch.multinomial(self._weights, BATCH, True, generator=generator).to(self.targets.mode.device)
        inputs, targets = self.rows(rows)
        return _augmented(inputs, generator), targets

    def rows(self, rows: Tensor | slice) -> tuple[Inputs, Any]:
        return Inputs(*(t[rows] for t in self.inputs)), type(self.targets)(*(t[rows] for t in self.targets))


def _augmented(inputs: Inputs, generator: torch.Generator) -> Inputs:
    """Frames already make a rigid motion of the scene no change at all; this varies the rest."""

    def draw(*shape: int) -> Tensor:
        return torch.rand(shape, generator=generator).to(inputs.points.device)

    count, tokens = inputs.present.shape
    seen = inputs.points.abs().amax((2, 3), keepdim=True) > 0
    kept = (torch.arange(POINTS).to(seen.device) % (POINTS * (0.55 + 0.6 * draw(count, tokens, 1)))).long()
    points = inputs.points.gather(2, kept[..., None].expand(-1, -1, -1, 6))
    xyz = points[..., :3] + 0.0012 * draw(count, 1, 1, 1) * (draw(count, tokens, POINTS, 3) - 0.5)
    colors = points[..., 3:] * 0.5 + 0.5 * draw(count, tokens, 1, 3)
    present = inputs.present & ((torch.arange(tokens).to(seen.device) < OTHER) | (draw(count, tokens) < 0.85))
    places = inputs.places + 0.3 * (draw(*inputs.places.shape) - 0.5)
    return inputs._replace(points=torch.cat([xyz, colors], dim=-1) * seen, present=present, places=places)


def _think(
    network: Network, encoding: Encoding, present: Tensor, mode: Tensor, schedule: Sequence[float]
) -> tuple[Thought, Tensor]:
    """With the modes' logits."""
    tokens, states, logits = network.think(encoding, present, schedule)
    rows = torch.arange(len(mode), device=mode.device)
    return Thought(tokens, present, states[rows, mode], encoding.extents[rows, mode]), logits


def _loss(
    network: Network, objective: Objective, inputs: Inputs, targets: Any, generator: torch.Generator
) -> Tensor:
    loops = int(torch.randint(1, FULL_LOOPS, (), generator=generator))
    cuts = sorted((torch.randperm(FULL_LOOPS - 1, generator=generator)[: loops - 1] + 1).tolist())
    encoding, losses, tokens = network.encode(inputs), [], []
    for schedule in (even_schedule(FULL_LOOPS), (np.diff([0, *cuts, FULL_LOOPS]) / FULL_LOOPS).tolist()):
        thought, logits = _think(network, encoding, inputs.present, targets.mode, schedule)
        choice = functional.cross_entropy(logits, targets.mode)
        losses.append(objective.loss(network, thought, targets, generator) + 0.3 * choice)
        tokens.append(thought.tokens[inputs.present])
    return losses[0] + _SHORTCUT * (losses[1] + functional.mse_loss(tokens[1], tokens[0].detach()))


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
        self._kind, self._objective = kind, OBJECTIVES[kind]
        if out.exists():
            raise InputError(
                "These weights exist already.", file=out, hint="Choose another --out, or delete them."
            )
        self._device, self._out, self._steps, self._seed = _device(device), out, steps, seed
        episodes = [moves for path in data for moves in read_demonstrations(path).values() if moves]
        skills = sorted({move.network_input.skill for moves in episodes for move in moves})
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            self._network = (
                _fresh(self._objective, skills)
                if start is None
                else copy.deepcopy(load_model(None if start == "shipped" else start, kind).network)
            )
            self._network.add_skills(skills)
        self._network.requires_grad_(True).to(self._device)
        self._rate = _RATE if start is None else _FINE_RATE
        self._optimizer = torch.optim.AdamW(
            self._network.parameters(), self._rate, (0.9, 0.98), weight_decay=0.02, fused=True
        )

        held_back = episodes[::_HELD_BACK] if len(episodes) > 1 else []
        shown = [
            move for k, moves in enumerate(episodes) if k % _HELD_BACK or not held_back for move in moves
        ]
        self._examples = self._validation = Examples(
            shown, self._objective, self._network.skills, self._device
        )
        if held_back:
            self._validation = Examples(
                [m for moves in held_back for m in moves], self._objective, self._network.skills, self._device
            )
        unseen = len(self._validation) if held_back else "none"
        self.summary = f"{len(self._examples)} moves ({unseen} held back) on {self._device}"
        recipe = {
            "moves": len(self._examples),
            "steps": steps,
            "from": start and Path(start).name,
            "seed": seed,
        }
        self._recipe = json.dumps(recipe | {"predictor": kind})
        self._checkpoint = out.with_name(f"{out.name}.checkpoint")
        self.curve: list[Point] = []
        if self._checkpoint.exists():
            self._resume()

    @property
    def step(self) -> int:
        return self.curve[-1].step if self.curve else 0

    def run(self) -> Iterator[Point]:
        """Yields a point of the curve at each checkpoint."""
        every, losses = max(10, min(250, self._steps // 10)), []
        for step in range(self.step + 1, self._steps + 1):
            generator = torch.Generator().manual_seed(self._seed * 10**9 + step)
            for group in self._optimizer.param_groups:
                group["lr"] = self._rate * min(
                    step / _WARM_UP, 0.502 + math.cos(math.pi * step / self._steps) / 2
                )
            loss = _loss(self._network, self._objective, *self._examples.batch(generator), generator)
            if not loss.isfinite():
                raise HwmError(f"Training diverged at step {step}. Try another --seed.", kind="diverged")
            self._optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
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
                save_model(self._network, self._checkpoint, notes, more)
                yield self.curve[-1]
        save_model(self._network, self._out, {"predictor": self._kind, "recipe": self._recipe})
        self._checkpoint.unlink(missing_ok=True)

    @torch.no_grad()
    def _validate(self) -> tuple[float, float]:
        network, (inputs, targets) = self._network, self._validation.rows(slice(1000))
        full = even_schedule(FULL_LOOPS)
        thought, _ = _think(network, network.encode(inputs), inputs.present, targets.mode, full)
        misses = 1000 * self._objective.misses(network, thought, targets)
        return float(misses.quantile(0.5)), float(misses.quantile(0.95))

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
        self._network.load_state_dict(tensors)
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": state})
        self.curve = [Point(*point) for point in json.loads(metadata["curve"])]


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
