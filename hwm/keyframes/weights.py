"""Weights on disk: safetensors, with the configuration, the skills and a format version in the metadata."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.keyframes import format1
from hwm.keyframes.dense import DensePredictor
from hwm.keyframes.dense_network import DenseNetwork
from hwm.keyframes.learned import LearnedPredictor
from hwm.keyframes.network import Config
from hwm.keyframes.objectives import OBJECTIVES, Network
from hwm.skills.library import Skills

FORMAT = 2
_KIND = "hwm-keyframes"
_RETRAIN = "Train one with `hwm train`, or leave --model out for the shipped weights."


@dataclass(frozen=True, eq=False)
class Model:
    kind: str
    """A key of `OBJECTIVES`."""
    network: Network
    hash: str
    """SHA-256 of the file."""

    def predictor(
        self, loops: int, unlikely: bool = False, skills: Skills | None = None
    ) -> LearnedPredictor | DensePredictor:
        """`skills` give the anchors; the default is the bundled ones."""
        if isinstance(self.network, DenseNetwork):
            return DensePredictor(self.network, skills or Skills(), loops, unlikely)
        return LearnedPredictor(self.network, skills or Skills(), loops, unlikely, self.kind)


def shipped_weights(kind: str = "learned") -> Path:
    return bundled_folder("assets") / f"{'keyframes' if kind == 'learned' else kind}.safetensors"


def load_model(path: str | Path | None = None, kind: str | None = None) -> Model:
    """A model to predict with, of any kind unless one is named. It is shared, so do not train it in place."""
    file = shipped_weights(kind or "learned") if path is None else Path(path)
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
    try:
        kind = metadata.get("predictor", "learned")
        config = Config(**json.loads(metadata["config"]))
        if not all(0 < value <= 4096 for value in asdict(config).values()):
            raise ValueError(f"its configuration is {config}")
        skills = format1.SKILLS if metadata["format"] == "1" else json.loads(metadata["skills"])
        with torch.random.fork_rng([]):  # Making a network draws from torch's generator, which is the user's.
            network = OBJECTIVES[kind].network(config, skills)
        network.load_state_dict({name: t for name, t in tensors.items() if not name.startswith("optimizer/")})
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:160]
        raise InputError(f"The weights do not fit their network: {cause}", file=file, hint=_RETRAIN) from None
    return Model(kind, network.eval().requires_grad_(False), digest)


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
    if metadata.get("format") not in ("1", str(FORMAT)):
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
) -> None:
    """Write atomically. `more` is for a checkpoint's optimiser state."""
    tensors = {
        name: t.detach().cpu().contiguous() for name, t in {**network.state_dict(), **(more or {})}.items()
    }
    metadata = {"kind": _KIND, "format": str(FORMAT), "config": json.dumps(asdict(network.config))}
    metadata["skills"] = json.dumps(network.skills)
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        partial.write_bytes(save(tensors, {**notes, **metadata, "checksum": _checksum(tensors)}))
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _checksum(tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].float().numpy().tobytes())
    return digest.hexdigest()
