"""What an endpoint's error means, in the forms that different servers give it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from hwm.bridges.language.access import Access

FILTERED = "content_filter"
REWORD = "Reword the request, or ask another model."
# OpenAI refuses the first of these names for newer models. Ollama passes over the second, and Mistral refuses it.
LIMITS = ("max_tokens", "max_completion_tokens")

_BAD_REQUEST = (None, 400, 413, 422)
_BAD_KEY = re.compile(
    r"(valid|incorrect|missing|expired)[ _]api[ _-]?key|api[ _-]?key[ _](is )?(not valid|invalid|missing|expired)",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"\bmax_?(completion|new|output)?_?tokens\b", re.IGNORECASE)
_CONTEXT = re.compile(r"context[ _](length|size|window)|max_model_len", re.IGNORECASE)
_AMOUNT = re.compile(r"too (large|big|high)|exceed|at most|(less|greater|more) than|above \d", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"unsupported|unknown|unrecogni[sz]ed|unexpected|deprecated|extra_forbidden|\binstead\b"
    r"|(not|n't) (support|permit|allow|accept|recogni[sz]e)",
    re.IGNORECASE,
)


class Complaint(NamedTuple):
    """A server's error, for the user."""

    kind: str
    wording: str
    said: object
    """The server's own words."""
    hint: str


def refused_option(body: object, options: Iterable[str]) -> str | None:
    """Return the option that an error's body objects to, if the question may be asked again without that name.

    A limit that the server knows, but finds too large, is not one.
    """
    error = _error_in(body)
    if _is_about_length(error):
        return None
    return next((name for name in options if re.search(rf"\b{name}\b", _subject(error))), None)


def complaint_in(status: int | None, body: object, access: Access, max_tokens: int) -> Complaint:
    """Read an error's body. `status` is None for an error within a reply that had the status of a success."""
    error = _error_in(body)
    fields = error if isinstance(error, dict) else {}
    code, details = fields.get("code"), fields.get("metadata")
    status = status or (code if isinstance(code, int) else None)
    if code == FILTERED or (
        isinstance(details, dict) and "flagged_input" in details
    ):  # Azure's, OpenRouter's.
        kind, wording, hint = "refused", "refused to answer", REWORD
    elif status in _BAD_REQUEST and _BAD_KEY.search(str(error)):  # Gemini's.
        kind, wording, hint = _meaning(401, access)
    elif status in _BAD_REQUEST and _is_about_length(error):
        kind, wording = "endpoint", "does not allow so many tokens"
        hint = (
            f"Lower --llm-max-tokens, which is {max_tokens}. The model's context must hold the question too."
        )
    else:
        kind, wording, hint = _meaning(status, access)
    wording += f" (HTTP {status})" if status else ""
    return Complaint(kind, wording, fields.get("message", error) or "", hint)


def _error_in(body: object) -> object:
    if isinstance(body, list) and body:  # Gemini's.
        body = body[0]
    return body.get("error", body) if isinstance(body, dict) else body


def _subject(error: object) -> str:
    """The part of an error that names what is wrong. Pydantic's give it as `loc`, and may echo the whole request."""
    if isinstance(error, dict) and error.get("param"):
        return str(error["param"])
    return " ".join(re.findall(r"\bloc\W+([^\])]*)", str(error))) or str(error)


def _is_about_length(error: object) -> bool:
    """Whether it objects to the number of tokens. One that names the limit does, unless it calls the name unknown."""
    said = str(error)
    if _CONTEXT.search(said):
        return True
    return bool(_LIMIT.search(_subject(error)) and (_AMOUNT.search(said) or not _UNKNOWN.search(said)))


def _meaning(status: int | None, access: Access) -> tuple[str, str, str]:
    if status in (401, 403):
        return "key", "did not accept the key", access.key_hint()
    if status == 402:
        return "rate-limit", "wants payment", "Check the account's credit."
    if status == 429:
        return "rate-limit", "is at its rate limit", "Wait and run again, or check the account's quota."
    if status == 404:
        return (
            "endpoint",
            "was not found",
            "Check --llm-model, and the address, which most often ends in /v1.",
        )
    if status is not None and status < 400:
        return (
            "endpoint",
            "redirects elsewhere",
            "hwm asks only the address that --llm names. Give the final one.",
        )
    return "endpoint", "reported an error", "Its server's log may say more."
