"""Talking to an endpoint through OpenAI's client, and keeping a record of all that was said."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hwm.bridges.language.access import access_to, open_client
from hwm.bridges.language.complaints import FILTERED, LIMITS, REWORD, complaint_in, refused_option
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
        self._access = access_to(llm.url)
        limit, *self._other_limits = LIMITS
        self._options: dict[str, Any] = {"temperature": 0, "seed": 0, limit: llm.max_tokens}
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
        """The reply as JSON. An option that the server refuses is left out, or given by its other name."""
        import openai

        question = {"model": str(self.model), "messages": list(messages), **self._options}
        try:
            # As a stream, the client hands the response over before it has read it.
            with self._client.post(
                "/chat/completions",
                body=question,
                cast_to=object,
                stream=True,
                stream_cls=openai.Stream[object],
            ) as stream:
                return json.loads(self._in_time(stream.response))
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if (option := refused_option(error.body, self._options)) is None:
                raise
        value = self._options.pop(option)
        if option in LIMITS and self._other_limits:
            self._options[self._other_limits.pop()] = value
        else:
            self.tell(f"The model takes no '{option}', so it is asked without.")
        return self._complete(messages)

    def _in_time(self, response: Any) -> bytes:
        """The client's limit is on each wait for bytes, and a gateway sends blanks for as long as its model works."""
        import openai

        chunks, deadline = [], time.monotonic() + self.llm.timeout
        try:
            for chunk in response.iter_bytes():
                chunks.append(chunk)
                if time.monotonic() > deadline:
                    break
            else:
                return b"".join(chunks)
        except Exception as error:  # The client passes on those of whichever HTTP library it has.
            if time.monotonic() < deadline:
                raise openai.APIConnectionError(request=response.request) from error
        raise openai.APITimeoutError(response.request)

    def _text(self, completion: Any, exchange: dict[str, Any]) -> str:
        try:
            if completion.get("error") and not completion.get("choices"):  # It had sent its status already.
                raise self._reported(None, completion)
            choice = completion["choices"][0]
            message, reason = choice.get("message") or {}, choice.get("finish_reason")
            text, refusal = message.get("content"), message.get("refusal")
            if isinstance(
                text, list
            ):  # Mistral's reasoning models send their thinking as chunks of another type.
                text = "".join(chunk["text"] for chunk in text if chunk["type"] == "text")
        except (AttributeError, TypeError, LookupError):
            raise self._malformed(completion) from None
        if choice.get("error") or completion.get("error"):
            reason = "error"  # A gateway may report a failure in mid-reply so, beside any reason.
        exchange["finish_reason"] = self._without_key(reason)
        if refusal or str(reason).startswith(FILTERED):
            exchange["reply"] = said = self._without_key(refusal or text or "")
            raise self._failure("refused", "refused to answer", said, REWORD)
        if (ending := self._without_key(reason or "").lower()) not in _FINISHED:
            exchange["reply"] = self._without_key(text or "")  # Thinking may have used up all tokens.
            raise self._broken_off(ending)
        if not isinstance(text, str):
            raise self._malformed(completion)
        exchange["reply"] = reply = self._without_key(text)
        return reply

    def _broken_off(self, ending: str) -> BrokenOff:
        if ending in _AT_TOKEN_LIMIT and self._options.keys().isdisjoint(LIMITS):
            message = "the answer was cut off at the server's own limit"
        elif ending in _AT_TOKEN_LIMIT:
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
            raise self._reported(error.status_code, error.body) from None
        except json.JSONDecodeError as error:
            raise self._malformed(error.doc) from None
        except (openai.APIError, ValueError, RecursionError) as error:
            raise self._malformed(error) from None

    def _reported(self, status: int | None, body: object) -> HwmError:
        return self._failure(*complaint_in(status, body, self._access, self.llm.max_tokens))

    def _malformed(self, said: object) -> HwmError:
        hint = "The address must be the base of an OpenAI-compatible API, which most often ends in /v1."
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
