"""What an endpoint's error means, in the forms that different servers give it."""

from __future__ import annotations

from typing import NamedTuple

from hwm.bridges.language.access import Access

FILTERED = "content_filter"
REWORD = "Reword the request, or ask another model."


class Complaint(NamedTuple):
    """A server's error, for the user."""

    kind: str
    wording: str
    said: object
    """The server's own words."""
    hint: str


def complaint_in(status: int | None, body: object, access: Access) -> Complaint:
    """Read an error's body. `status` is None for an error within a reply that had the status of a success."""
    if isinstance(body, list) and body:  # Gemini's.
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {}
    code, details = fields.get("code"), fields.get("metadata")
    status = status or (code if isinstance(code, int) else None)
    if code == FILTERED or (
        isinstance(details, dict) and "flagged_input" in details
    ):  # Azure's, OpenRouter's.
        kind, wording, hint = "refused", "refused to answer", REWORD
    else:
        kind, wording, hint = _meaning(status, access)
    wording += f" (HTTP {status})" if status else ""
    return Complaint(kind, wording, fields.get("message", error) or "", hint)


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
