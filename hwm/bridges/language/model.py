"""Which language model to ask, and how patiently."""

from __future__ import annotations

import math
from dataclasses import dataclass
from urllib.parse import urlsplit

from hwm.errors import InputError

KEY_VARIABLE = "HWM_LLM_KEY"


@dataclass(frozen=True)
class LanguageModel:
    """An OpenAI-compatible endpoint. Its key, if it needs one, is read from `HWM_LLM_KEY`.

    Without that, `OPENAI_API_KEY` is used, but only for OpenAI's own server or that of `OPENAI_BASE_URL`.
    """

    url: str
    """The base of its API, such as http://127.0.0.1:8080/v1."""
    model: str | None = None
    """None for the only one that the endpoint serves."""
    tries: int = 3
    """How many answers it may give for one goal, or for one plan."""
    timeout: float = 120
    """For one request, in [s]."""
    max_tokens: int = 2048
    """In one answer."""

    def __post_init__(self) -> None:
        _check_url(self.url)
        for key, kinds in (("tries", int), ("timeout", int | float), ("max_tokens", int)):
            if not isinstance(value := getattr(self, key), kinds) or not 0 < value < math.inf:
                hint = f"It must be a {'whole ' * (kinds is int)}number above 0."
                raise InputError(f"The language model's {key} cannot be {value!r:.80}.", hint=hint)


def _check_url(url: object) -> None:
    try:
        parts = urlsplit(url if isinstance(url, str) and url.isprintable() else "")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    # The address is shown and stored, so neither it nor these messages may carry a secret.
    if not is_sound:
        raise InputError(
            "The language model's address is no URL.", hint="Write it as http://127.0.0.1:8080/v1."
        )
    if parts.username or parts.password or parts.query:
        hint = f"Give the base of the API alone, and put the key in the environment variable {KEY_VARIABLE}."
        raise InputError("The language model's address has a password or a query.", hint=hint)
