"""A loop turned inside out.

The agent's loop cannot yield, so it runs in a thread. That thread and the caller strictly take turns, and
a seed with the same answers therefore still gives one run.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class _Abandoned(Exception):
    """Unwinds a loop that was closed midway."""


class Turns(Generic[Question, Answer]):
    """Runs a loop in a thread as a coroutine: the loop asks a question, and waits for the caller's answer."""

    def __init__(self) -> None:
        self._questions = queue.SimpleQueue[Question | Exception]()
        self._answers = queue.SimpleQueue[Answer | _Abandoned]()
        self._thread: threading.Thread | None = None

    def start(self, loop: Callable[[], Question]) -> Question:
        """Run `loop` until it asks. What it returns is the last question, which takes no answer."""
        self._thread = threading.Thread(target=self._play, args=(loop,), name="hwm-agent", daemon=True)
        self._thread.start()
        return self._next()

    def ask(self, question: Question) -> Answer:
        """From within the loop: hand the caller a question, and wait for its answer."""
        self._questions.put(question)
        if isinstance(answer := self._answers.get(), _Abandoned):
            raise answer
        return answer

    def answer(self, answer: Answer) -> Question:
        """From the caller: answer the last question, and wait for the next."""
        self._answers.put(answer)
        return self._next()

    def close(self) -> None:
        if self._thread is not None:
            self._answers.put(_Abandoned())
            self._thread.join()

    def _next(self) -> Question:
        if isinstance(question := self._questions.get(), Exception):
            raise question
        return question

    def _play(self, loop: Callable[[], Question]) -> None:
        try:
            self._questions.put(loop())
        except Exception as error:
            self._questions.put(error)
