"""Talking to an endpoint through OpenAI's client, and keeping a record of all that was said."""

from __future__ import annotations

import contextlib
import importlib.util
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hwm.bridges.language.access import Access, access_to, open_client
from hwm.bridges.language.model import LanguageModel
from hwm.bridges.language.thinking import without_thinking
from hwm.errors import HwmError, InputError

Message = dict[str, str]

# The reasons by which servers say that the model itself ended its reply; some give none. Any other reason, such
# as "length", "abort" or "error", marks the reply as broken off.
_FINISHED = ("", "stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed")
_AT_TOKEN_LIMIT = ("length", "max_tokens")
_NAMELESS = "default"  # An endpoint that lists no models most often ignores the name.
_SHORTEST_SECRET = 8  # Local servers take a dummy such as "x", which would match all over a reply.


class BrokenOff(InputError):
    """The server marks the reply as unfinished, so no part of it is an answer. The model may be asked again."""


class Chat:
    """A connection to one language model, which logs every exchange and turns failures into clear errors.

    Nothing is contacted before the first question. It must be closed.
    """

    def __init__(self, llm: LanguageModel, tell: Callable[[str], None]) -> None:
        if importlib.util.find_spec("openai") is None:
            hint = 'Install hwm\'s extra `llm`: in a checkout, pip install -c constraints.txt ".[llm]".'
            raise InputError("A language model needs OpenAI's client.", hint=hint)
        self.llm, self.model, self.tell = llm, llm.model, tell
        self.exchanges: list[dict[str, Any]] = []
        self._options: dict[str, Any] = {"temperature": 0, "seed": 0, "max_completion_tokens": llm.max_tokens}
        self._access = access_to(llm.url)
        self._client = open_client(llm, self._access)
        self.close = self._client.close

    def ask(self, purpose: str, messages: Sequence[Message], attempt: int) -> str:
        """The answer, without the model's thinking. `purpose` is "goal" or "plan".

        Raises `BrokenOff`, or an `HwmError` whose kind begins with "llm-" if the endpoint fails.
        """
        self.tell(f"Asking the language model for a {purpose} (try {attempt} of {self.llm.tries})...")
        exchange: dict[str, Any] = {
            "purpose": purpose,
            "messages": list(messages),
            "reply": None,
            "error": None,
        }
        self.exchanges.append(exchange)
        started = time.perf_counter()
        try:
            with self._explained():
                self.model = self.model or self._only_model()
                completion = self._complete(messages)
            return without_thinking(self._text(completion, exchange), purpose)
        except HwmError as error:
            exchange["error"] = str(error)
            raise
        finally:
            exchange["seconds"] = round(time.perf_counter() - started, 3)

    def reject(self, reason: str) -> None:
        """Note what is wrong with the last answer."""
        self.exchanges[-1]["error"] = reason
        self.tell(f"  Rejected: {' '.join(reason.split())}")

    def _only_model(self) -> str:
        import openai

        try:
            listed = self._client.with_options(max_retries=0).models.list()
            names = [str(model.id) for model in listed.data or ()]
        except (openai.APIStatusError, ValueError, AttributeError, TypeError):
            return _NAMELESS  # If anything is really wrong, the question itself will show it.
        if len(names) > 1:
            hint = (
                f"Choose one with --llm-model: {', '.join(sorted(names)[:12])}{', ...' * (len(names) > 12)}"
            )
            raise InputError(f"{self.llm.url} serves {len(names)} models.", hint=hint)
        return names[0] if names else _NAMELESS

    def _complete(self, messages: Any) -> Any:
        import openai

        try:
            return self._client.chat.completions.create(
                model=str(self.model), messages=messages, **self._options
            )
        except openai.BadRequestError as error:
            if error.param not in self._options:
                raise
            self.tell(f"The model takes no '{error.param}', so it is asked without.")
            del self._options[error.param]
            return self._complete(messages)

    def _text(self, completion: Any, exchange: dict[str, Any]) -> str:
        try:
            choice = completion.choices[0]
            text, refusal, reason = choice.message.content, choice.message.refusal, choice.finish_reason
        except (AttributeError, TypeError, LookupError):
            raise self._malformed(completion) from None
        if getattr(choice, "error", None) or getattr(completion, "error", None):
            reason = "error"  # A gateway may report a failure in mid-reply so, beside any reason.
        exchange["finish_reason"] = self._without_key(reason)
        if refusal or reason == "content_filter":
            exchange["reply"] = said = self._without_key(refusal or text or "")
            raise self._failure(
                "refused", "refused to answer", said, "Reword the request, or ask another model."
            )
        if (ending := self._without_key(reason or "").lower()) not in _FINISHED:
            exchange["reply"] = self._without_key(text or "")  # Thinking may have used up all tokens.
            raise self._broken_off(ending)
        if not isinstance(text, str):
            raise self._malformed(completion)
        exchange["reply"] = reply = self._without_key(text)
        return reply

    def _broken_off(self, ending: str) -> BrokenOff:
        if ending in _AT_TOKEN_LIMIT:
            message = f"the answer was cut off at {self.llm.max_tokens} tokens (--llm-max-tokens allows more)"
        else:
            message = f"the server broke the answer off ({ending!r:.40})"
        return BrokenOff(message)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APITimeoutError:
            what = f"timed out: there was no answer in {self.llm.timeout:g} s"
            raise self._failure("timeout", what, "", "Allow it longer with --llm-timeout.") from None
        except openai.APIConnectionError as error:
            hint = "Is its server running, and at this address?"
            raise self._failure("unreachable", "cannot be reached", error.__cause__ or "", hint) from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            kind, what, hint = _meaning(error.status_code, self._access)
            raise self._failure(kind, f"{what} (HTTP {error.status_code})", said or "", hint) from None
        except (openai.APIError, ValueError, RecursionError) as error:
            raise self._malformed(error) from None

    def _malformed(self, said: object) -> HwmError:
        hint = "The address must be the base of an OpenAI-compatible API, which most often ends in /v1."
        said = said.to_dict(warnings=False) if hasattr(said, "to_dict") else said
        return self._failure("malformed", "sent a malformed reply", said, hint)

    def _failure(self, kind: str, what: str, said: object, hint: str) -> HwmError:
        quoted = " ".join(self._without_key(said).split())[:200].rstrip(".")
        message = f"The language model at {self.llm.url} {what}{f': {quoted}' if quoted else ''}.\n  {hint}"
        return HwmError(message, kind=f"llm-{kind}")

    def _without_key(self, said: object) -> str:
        """Return a server's words with the API key masked. Some servers quote the key that they refuse."""
        text = str(said).encode(errors="replace").decode()
        key = self._access.key
        return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def _meaning(status: int, access: Access) -> tuple[str, str, str]:
    """Return the kind of failure that an HTTP status stands for, its wording, and a hint."""
    if status in (401, 403):
        return "key", "did not accept the key", access.key_hint()
    if status == 429:
        return "rate-limit", "is at its rate limit", "Wait and run again, or check the account's quota."
    if status == 404:
        return (
            "endpoint",
            "was not found",
            "Check --llm-model, and the address, which most often ends in /v1.",
        )
    if status < 400:
        return (
            "endpoint",
            "redirects elsewhere",
            "hwm asks only the address that --llm names. Give the final one.",
        )
    return "endpoint", "reported an error", "Its server's log may say more."
