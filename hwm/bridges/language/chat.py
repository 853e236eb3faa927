"""Talking to an endpoint through OpenAI's client, and keeping a record of all that was said."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hwm.bridges.language.model import KEY_VARIABLE, LanguageModel
from hwm.errors import HwmError, InputError

Message = dict[str, str]

_RETRIES = 2  # By the client, which waits as long as a rate limit asks for.
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_NAMELESS = "default"  # An endpoint that lists no models most often ignores the name.
_SHORTEST_SECRET = 8  # Local servers take a dummy such as "x", which would match all over a reply.


class Chat:
    """Nothing is contacted before the first question. It must be closed."""

    def __init__(self, llm: LanguageModel, tell: Callable[[str], None]) -> None:
        if importlib.util.find_spec("openai") is None:
            hint = 'Install hwm\'s extra `llm`: in a checkout, pip install -c constraints.txt ".[llm]".'
            raise InputError("A language model needs OpenAI's client.", hint=hint)
        import openai

        self.llm, self.model, self.tell = llm, llm.model, tell
        self.exchanges: list[dict[str, Any]] = []
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has characters that no key has.", hint="Set it again.")
        self._options: dict[str, Any] = {"temperature": 0, "seed": 0, "max_completion_tokens": llm.max_tokens}
        self._client = openai.OpenAI(
            base_url=llm.url,
            api_key=self._key or "none",
            timeout=llm.timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),  # Only the named address is asked.
        )
        self.close = self._client.close

    def ask(self, purpose: str, messages: Sequence[Message], attempt: int) -> str:
        """The answer, without the model's thinking. Raises an `HwmError` whose kind begins with "llm-"."""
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
            return _THOUGHTS.sub("", self._text(completion, exchange)).strip()
        except HwmError as error:
            exchange["error"] = str(error)
            raise
        finally:
            exchange["seconds"] = round(time.perf_counter() - started, 3)

    @property
    def was_cut_off(self) -> bool:
        return self.exchanges[-1].get("finish_reason") == "length"

    def reject(self, reason: str) -> None:
        """Note what is wrong with the last answer."""
        if self.was_cut_off:
            reason += f" (It was cut off at {self.llm.max_tokens} tokens; --llm-max-tokens allows more.)"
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
        exchange["finish_reason"] = str(reason)
        if refusal or reason == "content_filter":
            exchange["reply"] = said = self._without_key(refusal or text or "")
            raise self._failure(
                "refused", "refused to answer", said, "Reword the request, or ask another model."
            )
        if not isinstance(text, str) and reason != "length":  # Thinking may have used up all tokens.
            raise self._malformed(completion)
        exchange["reply"] = self._without_key(text or "")
        return str(exchange["reply"])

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
            kind, what, hint = _meaning(error.status_code)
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
        """Some servers quote the key that they refuse."""
        text = str(said).encode(errors="replace").decode()
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _meaning(status: int) -> tuple[str, str, str]:
    if status in (401, 403):
        return "key", "did not accept the key", f"Put a valid one in the environment variable {KEY_VARIABLE}."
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
