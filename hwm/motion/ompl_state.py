"""OMPL has one log level and one source of seeds for the whole process, and the user may be using them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

_LOCK = threading.Lock()  # The slow loop searches too.
_REPLAYED = 2000  # Seeds.


@contextlib.contextmanager
def borrowed_ompl() -> Iterator[None]:
    """Within the block OMPL is silent and starts afresh, so that a query always gets the same path.

    Its place in the user's sequence of seeds cannot be read, so it is found again by drawing up to the one that was
    next. If that is not among the first `_REPLAYED`, a new sequence goes on from it, which is as repeatable.
    """
    from ompl import util

    def draw() -> int:
        return int(util.RNG().getLocalSeed())

    with _LOCK:
        # After the first draw, `setSeed` restarts the sequence and leaves what `getSeed` says alone.
        level, seed, due = util.getLogLevel(), util.RNG.getSeed(), draw()
        try:
            util.setLogLevel(util.LOG_NONE)
            util.RNG.setSeed(1)
            yield
        finally:
            util.RNG.setSeed(seed)
            drawn = next((count for count in range(_REPLAYED) if draw() == due), None)
            util.RNG.setSeed(due if drawn is None else seed)
            for _ in range(drawn or 0):
                draw()
            util.setLogLevel(level)
