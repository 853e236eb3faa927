"""`hwm.induce`: a domain and its binding, learned from demonstrations."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py

from hwm.errors import HwmWarning, InputError
from hwm.keyframes.annotation import Lexicon, Tables
from hwm.keyframes.traces import is_recording, read_episodes, read_lexicon, read_recordings
from hwm.records.induced import InducedDomain, check_unused
from hwm.symbolic.induction.learning import ActionModel, learn
from hwm.symbolic.induction.signature import Signature, parse_signature, read_signature, signature_of
from hwm.symbolic.induction.trace_file import read_traces
from hwm.symbolic.induction.traces import SymbolicTrace
from hwm.tasks.relational import in_predicates, meanings

File = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class _Material:
    """What was read from the user's files to learn from, with any binding and models that came with it."""

    signature: Signature
    traces: Sequence[SymbolicTrace]
    binding: Tables = field(default_factory=dict)
    models: Mapping[str, bytes] = field(default_factory=dict)


def induce(
    data: File | Iterable[File], out: File | None = None, *, signature: File | None = None, names: bool = True
) -> InducedDomain:
    """Learn a domain from data sets of `hwm collect`, from recordings with relations, or from text traces.

    With `out`, `domain.pddl` and `binding.toml` are written there. `signature` is a domain file that gives text
    traces their types; its preconditions and effects are not used. `names=False` ignores the names of actions,
    and a data set's own predicates.
    """
    files = list(dict.fromkeys(map(Path, [data] if isinstance(data, str | os.PathLike) else data)))
    if not files:
        raise InputError("There is nothing to learn from.", hint="Name a data set from `hwm collect`.")
    material = _read(files, signature, names)
    if out is not None:
        check_unused(Path(out))
    model = learn(material.signature, material.traces)
    if not model.operators:
        message = " ".join(["No operator could be learned.", *model.doubts])
        raise InputError(message, file=files[0], hint="The facts must differ before and after a step.")
    induced = InducedDomain(*_bound(model, material.binding), material.models)
    if out is not None:
        induced.save(out)
    return induced


def _read(files: Sequence[Path], signature: File | None, names: bool) -> _Material:
    texts = [file for file in files if not _is_hdf5(file)]
    if len(texts) == len(files):
        return _of_texts(files, None if signature is None else read_signature(signature), names)
    if texts:
        read_traces(texts[0], None)  # More often it is no trace at all.
        raise InputError("This is a text trace, among data sets.", file=texts[0], hint="Give one kind only.")
    if signature is not None:
        hint = "Leave it out: a data set brings its own names."
        raise InputError("A signature is only for text traces.", file=signature, hint=hint)
    lexicons = {file: read_lexicon(file) if names and not is_recording(file) else None for file in files}
    known = {file: lexicon for file, lexicon in lexicons.items() if lexicon is not None}
    if len(known) == len(files):
        return _of_atoms(known)
    if known:
        lacking = next(file for file in files if file not in known)
        message = f"{lacking} does not name its predicates, so only physical relations are used, of all files"
        warnings.warn(message, HwmWarning, stacklevel=3)
    return _of_relations(files, names)


def _is_hdf5(file: Path) -> bool:
    return file.suffix.lower() in (".h5", ".hdf5") or (file.is_file() and h5py.is_hdf5(file))


def _of_texts(files: Sequence[Path], signature: Signature | None, names: bool) -> _Material:
    traces = {file: read_traces(file, signature) for file in files}
    if not names:
        signature = signature and signature.with_actions({})
        traces = {f: [replace(t, actions=(None,) * len(t.actions)) for t in own] for f, own in traces.items()}
    return _material(signature or signature_of(traces), traces)


def _of_atoms(lexicons: Mapping[Path, Lexicon]) -> _Material:
    (first_file, first), *others = lexicons.items()
    types, models = dict(first.binding["types"]), dict(first.models)
    for file, lexicon in others:
        same = all(lexicon.binding[key] == first.binding[key] for key in ("predicates", "actions"))
        if lexicon.signature != first.signature or not same:
            message = f"This data set is of another domain or binding than {first_file}."
            raise InputError(message, file=file, hint="Learn from one domain at a time, or give --no-names.")
        types, models = {**lexicon.binding["types"], **types}, {**lexicon.models, **models}
    traces = {file: read_episodes(file, atoms=True, names=True) for file in lexicons}
    material = _material(parse_signature(first.signature, str(first_file)), traces)
    return replace(material, binding={**first.binding, "types": types}, models=models)


def _of_relations(files: Sequence[Path], names: bool) -> _Material:
    traces = in_predicates(
        {f: read_recordings(f) if is_recording(f) else read_episodes(f, False, names) for f in files}
    )
    material = _material(signature_of(traces), traces)
    arities = {name: len(types) for name, types in material.signature.vocabulary.predicates.items()}
    return replace(material, binding={"predicates": meanings(arities)})


def _material(signature: Signature, traces: Mapping[Path, Sequence[SymbolicTrace]]) -> _Material:
    for file, own in traces.items():
        if not any(trace.actions for trace in own):
            raise InputError("This file holds no steps.", file=file, hint="Record some with `hwm collect`.")
        signature.check(own, file)
    return _Material(signature, [trace for own in traces.values() for trace in own if trace.actions])


def _bound(model: ActionModel, binding: Tables) -> tuple[ActionModel, Tables]:
    """Return the model with doubts about its binding added, and the binding without actions that were not learned."""
    learned, actions, doubts = {each.name for each in model.operators}, dict[str, Any](), list(model.doubts)
    for head, skill in binding.get("actions", {}).items():
        if _name_in(head) in learned:
            actions[head] = skill
        elif any(each.invented for each in model.operators):
            doubts.append(f"Which operator stands for '{skill}' is not known. Name it under [actions].")
    bound = {_name_in(head) for head in binding.get("predicates", {})} | model.signature.derived.keys()
    if not binding:
        doubts.append("Text traces do not say what a predicate means physically, so the binding is empty.")
    elif symbolic := [name for name in model.signature.vocabulary.predicates if name not in bound]:
        doubts.append(f"No relation checks these, so they are as the data says: {', '.join(symbolic)}.")
    return replace(model, doubts=tuple(doubts)), {**binding, "actions": actions}


def _name_in(head: str) -> str:
    return head.strip("()").split()[0]
