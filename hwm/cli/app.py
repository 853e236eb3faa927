"""The `hwm` command: its subcommands, and how every way of ending becomes a message and an exit code."""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from hwm.cli import bench, check, figure, induce, learn, memory, plan, replay, run, view
from hwm.cli.heartbeat import heartbeat
from hwm.cli.output import complain, print_json, say, tell, warn
from hwm.cli.signals import INTERRUPTED, terminate_as_interrupt
from hwm.errors import HwmError, InputError
from hwm.files.locks import locked_file, locked_folder
from hwm.files.storage import FULL, OutputError
from hwm.version import __version__

# The name, the function, and whether it needs the compiled kernels.
_COMMANDS: tuple[tuple[str, Callable[..., None], bool], ...] = (
    ("run", run.run, True),
    ("plan", plan.plan, False),
    ("imagine", run.imagine, True),
    ("check", check.check, True),
    ("view", view.view, True),
    ("init", check.init, True),
    ("list", plan.list_bundled, False),
    ("collect", learn.collect, True),
    ("label", learn.label, False),
    ("induce", induce.induce, False),
    ("train", learn.train, True),
    ("eval", learn.evaluate, True),
    ("bench", bench.bench, True),
    ("replay", replay.replay, True),
    ("figure", figure.figure, True),
)
# For the commands that do not lock their --out themselves.
_LOCKS: dict[Callable[..., None], Callable[..., contextlib.AbstractContextManager[None]]] = {
    replay.replay: locked_folder,
    induce.induce: locked_folder,
    figure.figure: locked_file,
    memory.export: locked_file,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line on `arguments`, by default the process's own, and return the exit code."""
    if arguments is None:  # The process is hwm's own.
        _collect_rarely()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    as_json = "--json" in arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with terminate_as_interrupt(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            arguments = arguments or ["--help"]
            _build_app(arguments[0], as_json)(arguments, prog_name="hwm")
    except SystemExit as end:
        if as_json and end.code == InputError.exit_code and not isinstance(end.__context__, typer.Exit):
            # The parser refused the arguments, and has said why on standard error.
            print_json({"success": False, "failure": _describe(InputError(_complaint(end.__context__)))})
        return int(end.code or 0)
    return 0


def _collect_rarely() -> None:
    """Make garbage collection rare. At its usual rate, it spends a second of each start on the libraries."""
    gc.set_threshold(1_000_000, 50, 100)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """Skip the collection at exit, which takes a second; but not with OMPL, whose bindings would report leaks."""
    if "ompl" not in sys.modules:
        gc.freeze()


def _complaint(error: BaseException | None) -> str:
    return str(getattr(error, "format_message", lambda: "The arguments are wrong.")())


def _build_app(first_word: str, as_json: bool) -> typer.Typer:
    """If the first word names a command, the others are left out: their options take 50 ms to set up."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,  # Plain help comes up three times as fast.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_top)
    named = [entry for entry in _COMMANDS if entry[0] == first_word]
    for name, command, compiles in named or _COMMANDS:
        app.command(name)(_guarded(command, compiles, as_json))
    store = typer.Typer(no_args_is_help=True, help="Show, export or clear stored experience.")
    for action in (memory.show, memory.export, memory.clear):
        store.command()(_guarded(action, False, as_json))
    app.add_typer(store, name="memory")
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"hwm {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Task-and-motion planning: from a PDDL file to a robot that does it. Try `hwm run blocks/tower-6`."""


def _guarded(command: Callable[..., None], compiles: bool, as_json: bool) -> Callable[..., None]:
    """Wrap a command, so that it locks its --out if need be, and its failures become messages and exit codes."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        failure: HwmError
        try:
            out = arguments.get("out")
            lock = _LOCKS[command](out) if out and command in _LOCKS else contextlib.nullcontext()
            with heartbeat(), lock, _compilation() if compiles else contextlib.nullcontext():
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
            place = error.filename or "The standard output, a cache or a temporary file"
            advice = " Free some space." * (error.errno in FULL)
            failure = OutputError(f"{place}: {error.strerror or error}.{advice}")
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
    from hwm.api.kernels import announced_compilation

    # Matrices here are too small to gain from more threads. This must come before numpy is imported.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    return announced_compilation(tell)
