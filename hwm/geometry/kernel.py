"""Compiling a numerical function with numba, and keeping the machine code on disk.

numba's own cache ends the process on a damaged file, and does not notice when a kernel or a constant that comes from
another file has changed. Here each entry has a checksum that covers both.
"""

from __future__ import annotations

import hashlib
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from hwm.errors import HwmWarning
from hwm.files.storage import OutputError, replacing

_Function = TypeVar("_Function", bound=Callable[..., Any])
_NOWHERE = "hwm cannot keep its compiled kernels. Set NUMBA_CACHE_DIR to a folder that it can write to."


def kernel(signature: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
    """A decorator like `numba.njit`. With a `signature`, it is compiled for that alone."""

    def compiled(function: _Function) -> _Function:
        dispatcher = numba.njit(**options)(function)
        if is_jitted(dispatcher):  # It is not under NUMBA_DISABLE_JIT.
            try:
                cast(Any, dispatcher)._cache = _Cache(function)
            except RuntimeError:  # numba can write neither beside the code nor under the home folder.
                warnings.warn(_NOWHERE, HwmWarning, stacklevel=1)
            if signature is not None:
                dispatcher.compile(signature)
                dispatcher.disable_compile()
        return cast(_Function, dispatcher)

    return compiled


class _Cache(caching.FunctionCache):
    """numba's choice of a folder and its form of compiled code, with hwm's files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self.cache_path), function)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Machine code needs only numba's runtime, and its compiler takes a quarter of a second to import."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


class _Entries:
    """One file for each signature and processor that a function is compiled for."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder, self._function = folder, function

    def load(self, key: tuple[object, ...]) -> object:
        """Return the compiled code, or None if it has to be compiled anew."""
        with suppress(OSError):
            checksum, _, content = self._file(key).read_bytes().partition(b"\n")
            if checksum == self._checksum(content):
                return pickle.loads(content)
        return None

    def save(self, key: tuple[object, ...], compiled: object) -> None:
        content = serialize.dumps(compiled)
        try:
            with replacing(self._file(key)) as partial:
                partial.write_bytes(self._checksum(content) + b"\n" + content)
        except OutputError:
            warnings.warn(_NOWHERE, HwmWarning, stacklevel=1)

    def _file(self, key: tuple[object, ...]) -> Path:
        signature, processor = key[:2]
        variant = hashlib.sha256(f"{signature} {processor} {numba.config.PYVERSION}".encode()).hexdigest()
        return self._folder / f"{self._function.__module__}.{self._function.__name__}.{variant[:12]}.kernel"

    def _checksum(self, content: bytes) -> bytes:
        parts = (numba.__version__.encode(), np.__version__.encode(), *_ingredients(self._function), content)
        return hashlib.sha256(b"".join(parts)).hexdigest().encode()


def _ingredients(function: Any) -> Iterator[bytes]:
    """All that goes into a function's machine code: its file, and the kernels and constants that it names."""
    yield Path(function.__code__.co_filename).read_bytes()
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        if is_jitted(value):
            yield from _ingredients(value.py_func)
        elif isinstance(value, int | float | tuple | np.ndarray):
            yield np.asarray(value).tobytes()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()
