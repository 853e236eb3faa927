"""The options that bring in a language model."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from typer import Option

from hwm.bridges.language.model import LanguageModel

GoalOption = Annotated[
    str | None, Option("--goal", metavar="WORDS", help="Let the language model turn these into the goal.")
]

# One for each field of `LanguageModel`, which holds the defaults and checks the values.
_FIELDS = {
    "url": (str | None, "--llm", "URL", "An OpenAI-compatible endpoint, for --goal and --planner llm."),
    "model": (str | None, "--llm-model", "NAME", "Which of its models. [default: the only one]"),
    "tries": (int, "--llm-tries", "N", "Its answers for one goal, or for one plan."),
    "timeout": (float, "--llm-timeout", "S", "How long to wait for one answer."),
    "max_tokens": (int, "--llm-max-tokens", "N", "How long one answer may be."),
}


def with_language_model(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command those options, and hand it them as its `llm` argument, which is None without --llm."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        values = {key: arguments.pop(f"llm_{key}") for key in _FIELDS}
        command(llm=None if values["url"] is None else LanguageModel(**values), **arguments)

    hints = get_type_hints(command, include_extras=True)
    own = [p.replace(annotation=hints[name]) for name, p in inspect.signature(command).parameters.items()]
    added = [
        inspect.Parameter(
            f"llm_{key}",
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(LanguageModel, key, None),
            annotation=Annotated[kind, Option(flag, metavar=metavar, help=text)],
        )
        for key, (kind, flag, metavar, text) in _FIELDS.items()
    ]
    signature = inspect.Signature([p for p in own if p.name != "llm"] + added)
    wrapper.__signature__ = signature  # type: ignore[attr-defined]
    wrapper.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return wrapper
