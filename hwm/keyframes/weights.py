"""Weights on disk: safetensors, with the configuration, the skills and a format version in the metadata."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import write_file
from hwm.keyframes.contact.model import ContactModel
from hwm.keyframes.contact.network import ContactNetwork
from hwm.keyframes.dense import DensePredictor
from hwm.keyframes.dense_network import DenseNetwork
from hwm.keyframes.extras import EXTRAS, Extra
from hwm.keyframes.learned import LearnedPredictor
from hwm.keyframes.network import FULL_LOOPS, Config
from hwm.keyframes.objectives import OBJECTIVES, Network
from hwm.keyframes.older import format1, format4
from hwm.keyframes.older.tool_use_network import ToolUseNetwork
from hwm.keyframes.optimising import OptimisingPredictor
from hwm.keyframes.stroke.network import StrokeNetwork
from hwm.keyframes.stroke.sifting import LearnedStrokes
from hwm.skills.library import Skills
from hwm.world.breadth import USUAL_LOOPS
from hwm.world.keyframe import Predictor

FORMAT = 5
_SEEDS = 36
_KIND = "hwm-keyframes"
_RETRAIN = "Train one with `hwm train`, or leave --model out for the shipped weights."


@dataclass(frozen=True, eq=False)
class Model:
    """The networks of one weights file, from which predictors are made."""

    kind: str
    """A key of `OBJECTIVES`."""
    network: Network
    hash: str
    """SHA-256 of the file."""
    extras: Mapping[str, Extra] = field(default_factory=dict)
    """Weights that were trained on demonstrations alone have none."""

    @property
    def contact(self) -> ContactModel | None:
        network = self.extras.get("contact")
        return ContactModel(network) if isinstance(network, ContactNetwork) else None

    def strokes(self, loops: int | None = None) -> LearnedStrokes | None:
        """What guides the optimiser. Without one its search is blind."""
        network = self.extras.get("strokes")
        if not isinstance(network, StrokeNetwork):
            return None
        loops = loops or USUAL_LOOPS
        return LearnedStrokes(network, loops, max(1, loops - 1))

    def predictors(
        self, loops: int | None = None, skills: Skills | None = None, doubted: bool = True
    ) -> list[Predictor]:
        """In the order in which to ask them. The last offers what the network has `doubted`, unless that is False.

        With a contact network, `loops` buys rounds of optimising, since looping the keyframe network adds nothing.
        """
        if self.contact is None:
            depths = [loops] if loops else [USUAL_LOOPS, FULL_LOOPS]
            last = [self.predictor(depths[-1], True, skills)] * doubted
            return [*(self.predictor(depth, skills=skills) for depth in depths), *last]
        usual, last = self.predictor(1, skills=skills), [self.predictor(1, True, skills)] * doubted
        rounds = (loops or USUAL_LOOPS) - 1
        return [
            OptimisingPredictor(usual, self.contact, _SEEDS, rounds, content=True),
            OptimisingPredictor(usual, self.contact, _SEEDS, rounds),
            *(OptimisingPredictor(each, self.contact, 6 * _SEEDS, rounds, searches=True) for each in last),
        ]

    def predictor(
        self, loops: int, unlikely: bool = False, skills: Skills | None = None
    ) -> LearnedPredictor | DensePredictor:
        """`skills` give the anchors; the default is the bundled ones."""
        if isinstance(self.network, DenseNetwork):
            return DensePredictor(self.network, skills or Skills(), loops, unlikely)
        tool_use = extra if isinstance(extra := self.extras.get("wielding"), ToolUseNetwork) else None
        return LearnedPredictor(self.network, skills or Skills(), loops, unlikely, self.kind, tool_use)


def shipped_weights(kind: str = "learned") -> Path:
    return bundled_folder("assets") / f"{'keyframes' if kind == 'learned' else kind}.safetensors"


def load_model(path: str | Path | None = None, kind: str | None = None) -> Model:
    """A model to predict with, of any kind unless one is named. It is shared, so do not train it in place."""
    file = shipped_weights(kind or "learned") if path is None else Path(path)
    if path is None and kind == "uniform":
        hint = "Train some with `hwm train --predictor uniform`, and give them with --model."
        raise InputError("No weights are shipped for the baseline `uniform`.", hint=hint)
    if not file.is_file():
        raise InputError("There is no such weights file.", file=file, hint=_RETRAIN)
    model = _load(file.resolve(), hashlib.sha256(file.read_bytes()).hexdigest())
    if kind not in (None, model.kind):
        message = f"These are the weights of a {model.kind} predictor, not of a {kind} one."
        raise InputError(message, file=file, hint=f"Use them with --predictor {model.kind}.")
    return model


@lru_cache(maxsize=4)
def _load(file: Path, digest: str) -> Model:
    tensors, metadata = read_tensors(file)
    if metadata["format"] == "4":
        tensors = format4.upgraded(tensors)
    try:
        kind = metadata.get("predictor", "learned")
        config = _config(Config, metadata["config"])
        skills = format1.SKILLS if metadata["format"] == "1" else json.loads(metadata["skills"])
        with torch.random.fork_rng([]):  # Making a network draws from torch's generator, which is the user's.
            network = OBJECTIVES[kind].network(config, skills)
            extras = {name: _extra(name, metadata) for name in EXTRAS if f"{name}_config" in metadata}
        network.load_state_dict({name: t for name, t in tensors.items() if "/" not in name})
        for name, extra in extras.items():
            extra.load_state_dict(
                {k.partition("/")[2]: t for k, t in tensors.items() if k.startswith(f"{name}/")}
            )
            extra.eval().requires_grad_(False)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:160]
        raise InputError(f"The weights do not fit their network: {cause}", file=file, hint=_RETRAIN) from None
    return Model(kind, network.eval().requires_grad_(False), digest, extras)


def _extra(name: str, metadata: Mapping[str, str]) -> Extra:
    build, configure = EXTRAS[name]
    config = _config(configure, metadata[f"{name}_config"])
    return build(config) if build is StrokeNetwork else build(config, json.loads(metadata[f"{name}_skills"]))


def _config(kind: Any, text: str) -> Any:
    config = kind(**json.loads(text))
    if not all(0 < value <= 4096 for value in asdict(config).values()):
        raise ValueError(f"its configuration is {config}")
    return config


def read_tensors(file: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    try:
        with safe_open(file, "pt") as opened:
            metadata = opened.metadata() or {}
            tensors = {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        message = f"This is not a whole safetensors file ({error}). hwm never unpickles."
        raise InputError(message, file=file, hint=_RETRAIN) from None
    if metadata.get("kind") != _KIND:
        raise InputError("These are not the weights of an hwm keyframe predictor.", file=file, hint=_RETRAIN)
    if metadata.get("format") not in ("1", "2", "3", "4", str(FORMAT)):
        message = f"The weights have format {metadata.get('format')}, and this hwm reads up to {FORMAT}."
        raise InputError(message, file=file, hint="Upgrade hwm.")
    # A file made without a checksum, by a script of the user's, is taken as it is.
    intact = metadata.get("checksum") in (None, _checksum(tensors))
    if not intact or not all(tensor.isfinite().all() for tensor in tensors.values()):
        cause = "they hold NaN or infinity" if intact else "they do not match their checksum"
        raise InputError(f"The weights are damaged: {cause}.", file=file, hint=_RETRAIN)
    return tensors, metadata


def save_model(
    network: Network,
    file: Path,
    notes: Mapping[str, str],
    more: Mapping[str, torch.Tensor] | None = None,
    extras: Mapping[str, Extra] | None = None,
) -> None:
    """Write atomically. `more` is for a checkpoint's optimiser state."""
    metadata = {"kind": _KIND, "format": str(FORMAT), "config": json.dumps(asdict(network.config))}
    metadata["skills"] = json.dumps(network.skills)
    state = {**network.state_dict(), **(more or {})}
    for name, extra in (extras or {}).items():
        state |= extra.state_dict(prefix=f"{name}/")
        metadata[f"{name}_config"] = json.dumps(asdict(extra.config))
        if not isinstance(extra, StrokeNetwork):  # That knows no skills.
            metadata[f"{name}_skills"] = json.dumps(extra.kind.names)
    tensors = {name: t.detach().cpu().contiguous() for name, t in state.items()}
    write_file(file, save(tensors, {**notes, **metadata, "checksum": _checksum(tensors)}))


def _checksum(tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].float().numpy().tobytes())
    return digest.hexdigest()
