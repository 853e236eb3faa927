"""The `hwm` command: its subcommands, and how every way of ending becomes a message and an exit code."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

import hwm
from hwm.cli import bench, plan, run
from hwm.cli.output import complain, print_json, say, tell, warn
from hwm.errors import HwmError, InputError

INTERRUPTED = 130

# The name, the function, and whether it needs the compiled kernels.
_COMMANDS: tuple[tuple[str, Callable[..., None], bool], ...] = (
    ("run", run.run, True),
    ("plan", plan.plan, False),
    ("list", plan.list_bundled, False),
    ("bench", bench.bench, True),
)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with _signals_interrupt(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            _build_app(as_json="--json" in arguments)(arguments or ["--help"], prog_name="hwm")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _build_app(as_json: bool) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,  # Plain help comes up three times as fast.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_top)
    for name, command, compiles in _COMMANDS:
        app.command(name)(_guarded(command, compiles, as_json))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"hwm {hwm.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Task-and-motion planning: from a PDDL file to a robot that does it. Try `hwm run blocks/tower-6`."""


def _guarded(command: Callable[..., None], compiles: bool, as_json: bool) -> Callable[..., None]:
    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        failure: HwmError
        try:
            with _compilation() if compiles else contextlib.nullcontext():
                command(**arguments)
            return
        except HwmError as error:
            failure = error
        except KeyboardInterrupt:
            failure = HwmError("Interrupted.", kind="interrupted")
            failure.exit_code = INTERRUPTED
        except BrokenPipeError:
            raise  # As in `hwm list | head`, which typer ends quietly.
        except OSError as error:
            failure = HwmError(f"{error.filename or 'A file'}: {error.strerror or error}.", kind="output")
        complain(str(failure))
        if as_json:
            with contextlib.suppress(OSError):
                print_json({"success": False, "failure": _describe(failure)})
        raise typer.Exit(failure.exit_code)

    return wrapper


def _describe(error: HwmError) -> dict[str, Any]:
    place = {"file": error.file, "line": error.line} if isinstance(error, InputError) else {}
    return {"kind": error.kind, "message": str(error), "objects": list(error.objects), **place}


def _compilation() -> contextlib.AbstractContextManager[None]:
    from hwm.lab.kernels import announced_compilation

    # Matrices here are too small to gain from more threads. This must come before numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return announced_compilation(tell)


@contextlib.contextmanager
def _signals_interrupt() -> Iterator[None]:
    """Make SIGTERM act as Ctrl-C does, so that what was recorded is saved."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
