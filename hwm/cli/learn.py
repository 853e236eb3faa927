"""The `collect`, `label`, `train` and `eval` commands."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hwm.cli.export import show_export
from hwm.cli.options import BindingOption, JsonOption, ProblemArgument, SceneOption
from hwm.cli.output import print_json, say, tell, warn
from hwm.episode.choices import MAX_LOOPS
from hwm.episode.settings import Settings
from hwm.errors import HwmError, InputError
from hwm.files.locks import locked_file, locked_folder
from hwm.files.storage import OutputError, check_writable

if TYPE_CHECKING:
    from hwm.data.shards import Shards

DataArgument = Annotated[Path, Argument(metavar="DATA.h5", help="Demonstrations, from `hwm collect`.")]
_PROGRESS_EVERY = 5.0  # [s]


def collect(
    out: Annotated[
        Path, Option("--out", metavar="DATA.h5", help="Episodes that are already there are kept.")
    ],
    domain: Annotated[
        str | None,
        Argument(metavar="[DOMAIN]", help="A domain file or a bundled problem. [default: procedural scenes]"),
    ] = None,
    problem: ProblemArgument = None,
    episodes: Annotated[
        int, Option("--episodes", metavar="N", min=1, max=10**7, help="About nine moves each.")
    ] = 100,
    first_seed: Annotated[
        int | None, Option("--first-seed", metavar="K", min=0, help="[default: 1000000]")
    ] = None,
    jobs: Annotated[int, Option("--jobs", metavar="N", min=1, help="Workers, with one thread each.")] = 1,
    ray: Annotated[str | None, Option("--ray", metavar="ADDRESS", help="Run the workers on Ray.")] = None,
    images: Annotated[
        bool, Option("--images/--no-images", help="Keep the pictures. Training needs only points.")
    ] = True,
    robot: Annotated[str | None, Option("--robot", metavar="NAME|FILE", help="As for `hwm run`.")] = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    explore: Annotated[
        bool, Option("--explore", help="Try many ways to make each move, and record the failures too.")
    ] = False,
    model: Annotated[
        str | None, Option("--model", metavar="F|shipped", help="Explore with this model's own candidates.")
    ] = None,
    arrangements: Annotated[
        bool, Option("--arrangements", help="Explore generated tasks: lids, pegs, shelves, tools and so on.")
    ] = False,
    exercises: Annotated[
        bool, Option("--exercises", help="Explore generated tasks that need an invented move.")
    ] = False,
    layout: Annotated[
        str | None,
        Option(
            "--format", metavar="robomimic|lerobot", help="Whole successful episodes, with every picture."
        ),
    ] = None,
    size: Annotated[
        int | None,
        Option("--image-size", metavar="N", min=16, max=2048, help="With --format. [default: 128]"),
    ] = None,
    imagined: Annotated[
        bool,
        Option("--keyframe-images", help="With --format lerobot: add the imagined keyframe as a camera."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Record demonstrations for the world model or for a policy, or trials of what works. Resumable."""
    from hwm.data.demonstrations.collection import FIRST_SEED, Collection, EpisodeSource
    from hwm.data.exploration.collection import Exploration, Scenes

    first = FIRST_SEED if first_seed is None else first_seed
    if imagined and layout != "lerobot":
        hint = "Leave it out: robomimic's layout always has obs/keyframe_image."
        raise InputError("--keyframe-images is for --format lerobot.", hint=hint)
    if layout is not None:
        from hwm.bench.episode_spec import EpisodeSpec
        from hwm.bench.suites import case_of
        from hwm.data.export.export import Export

        if domain is None or explore or arrangements or exercises or not images:
            hint = "Give a problem, and leave out --explore, --arrangements, --exercises and --no-images."
            raise InputError("--format records whole episodes of one task.", hint=hint)
        settings = Settings(seed=first, robot=robot, model=None if model == "shipped" else model)
        spec = EpisodeSpec(case_of(domain, problem), settings, binding, scene)
        with locked_folder(out) if layout == "lerobot" else locked_file(out), _resumable():
            export = Export(spec, layout, out, episodes, size, imagined)
            show_export(export, out, episodes, jobs, ray, as_json)
        return
    if size is not None:
        raise InputError(
            "--image-size is for a policy's demonstrations.", hint="Add --format, or leave it out."
        )
    source = EpisodeSource(domain, problem, binding, scene, images=images)
    task = source.load()
    source = replace(source, robot=robot or (source.robot if task is None else task.spec.robot))
    seeds = range(first, first + episodes)
    scenes: Scenes = "arrangements" if arrangements else "exercises" if exercises else "usual"
    if arrangements and exercises:
        raise InputError(
            "--arrangements and --exercises make different tasks.", hint="Give each its own --out."
        )
    if scenes != "usual" and domain is not None:
        raise InputError(f"--{scenes} makes its own tasks.", hint="Leave out either it or the problem.")
    explores = explore or model or scenes != "usual"
    with locked_file(out):
        collection = (
            Exploration(source, model, out, seeds, scenes) if explores else Collection(source, out, seeds)
        )
        _show_collection(collection, out, episodes, jobs, ray, as_json)


def _show_collection(
    collection: Shards[Any], out: Path, episodes: int, jobs: int, ray: str | None, as_json: bool
) -> None:
    todo, moves, failed = len(collection.todo), 0, 0
    tell(f"Episodes: {episodes}, of which {episodes - todo} are done already.")
    started = shown = time.monotonic()
    with _resumable():
        for done, (seed, outcome) in enumerate(collection.run(jobs, ray), start=1):
            if isinstance(outcome, Exception):
                warn(f"seed {seed} is left out: {outcome}")
                failed += 1
            else:
                moves += outcome
            if time.monotonic() - shown > _PROGRESS_EVERY:
                shown = time.monotonic()
                tell(
                    f"{done}/{todo} episodes, {moves} moves; {(shown - started) / done * (todo - done):.0f} s left"
                )
    if todo and failed == episodes:
        raise HwmError("No episode could be demonstrated; the warnings say why.", kind="demonstration")
    if as_json:
        print_json({"out": str(out), "episodes": episodes - failed, "new_moves": moves, "failed": failed})
    else:
        say(f"{out} has these {episodes - failed} episodes; {moves} moves are new.")


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except OutputError as error:
        raise OutputError(
            f"{error}\n  The finished episodes are kept, and the same command goes on from them."
        ) from None


def label(
    data: Annotated[Path, Argument(metavar="DEMOS.hdf5", help="In the layout of robomimic or LIBERO.")],
    out: Annotated[
        Path | None,
        Option("--out", metavar="F", help="F.json, or else a copy of the file with data/*/keyframes."),
    ] = None,
    arm: Annotated[int, Option("--arm", metavar="N", min=0, help="Which, in a file with several.")] = 0,
    column: Annotated[
        int | None, Option("--gripper-column", metavar="N", help="Of the actions, from 0. [default: found]")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the keyframes of your own demonstrations."""
    from hwm.data.demonstrations.labelled import FORMAT, write_labels
    from hwm.keyframes.robomimic import find_keyframes

    keyframes = find_keyframes(data, arm, column, tell)
    if out is not None:
        with locked_file(out):
            write_labels(data, keyframes, out)
        tell(f"Wrote {out}")
    if as_json:
        print_json({"format": FORMAT, "keyframes": keyframes})
    elif out is None:
        say("\n".join(f"{name}: {' '.join(map(str, indices))}" for name, indices in keyframes.items()))


def train(
    data: Annotated[
        list[Path], Argument(metavar="DATA.h5...", help="Demonstrations or trials, from `hwm collect`.")
    ],
    out: Annotated[Path, Option("--out", metavar="MODEL.safetensors", help="Curves are written beside it.")],
    steps: Annotated[int, Option("--steps", metavar="N", min=1, help="Batches of 64 moves.")] = 10000,
    start: Annotated[
        str | None,
        Option("--from", metavar="F|shipped", help="Fine-tune these weights, instead of starting afresh."),
    ] = None,
    device: Annotated[
        str, Option("--device", metavar="auto|cpu|cuda", help="auto takes CUDA where present.")
    ] = "auto",
    seed: Annotated[int, Option("--seed", metavar="N", min=0)] = 0,
    predictor: Annotated[
        str, Option("--predictor", metavar="learned|dense|uniform", help="The last two are baselines.")
    ] = "learned",
    as_json: JsonOption = False,
) -> None:
    """Train the world model. If it is interrupted, the same command goes on from where it was."""
    from hwm.keyframes.training import Training
    from hwm.records.pictures.curves import draw_curves

    with locked_file(out):
        check_writable(out.parent)
        training = Training(data, out, steps, start, device, seed, predictor)
        tell(f"Training on {training.summary}, from step {training.step}.")
        started, first = time.monotonic(), training.step
        for point in training.run():
            left = (time.monotonic() - started) / (point.step - first) * (steps - point.step)
            scores = []
            if point.position_mm_p50 is not None:
                scores.append(f"{point.position_mm_p50:.2f} mm median, {point.position_mm_p95:.2f} mm p95")
            if point.auroc is not None:
                scores.append(f"AUROC {point.auroc:.3f}, calibration error {point.calibration_error:.3f}")
            if point.stroke_auroc is not None:
                scores.append(f"strokes' AUROC {point.stroke_auroc:.3f}")
            if point.stroke_pose_mm is not None:
                scores.append(f"poses {point.stroke_pose_mm:.1f} mm off")
            tell(
                f"step {point.step}/{steps}  loss {point.loss:.3f}  validation {', '.join(scores)}; {left:.0f} s left"
            )
        curves = draw_curves(training.curve, out)
    if as_json:
        print_json({"out": str(out), "curves": str(curves), **training.curve[-1]._asdict()})
    else:
        say(f"Weights: {out}\nCurves: {curves}")


def evaluate(
    data: DataArgument,
    model: Annotated[
        Path | None, Option("--model", metavar="F", help="[default: the shipped weights]")
    ] = None,
    loops: Annotated[
        int,
        Option(
            "--loops",
            metavar="N",
            min=1,
            max=MAX_LOOPS,
            help="Passes of the keyframe network. A run makes one.",
        ),
    ] = MAX_LOOPS,
    sheet: Annotated[
        Path | None,
        Option("--sheet", metavar="F.png", help="Draw imagined against real pictures; needs images."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a predictor's keyframe error on demonstrations, by kind of motion."""
    from hwm.keyframes.dataset import read_demonstrations
    from hwm.keyframes.evaluation import errors_by_kind
    from hwm.keyframes.weights import load_model

    predictor = load_model(model).predictor(loops)
    report = errors_by_kind(
        predictor, [each for episode in read_demonstrations(data).values() for each in episode]
    )
    if sheet is not None:
        from hwm.records.pictures.contact_sheet import draw_sheet

        draw_sheet(predictor, data, sheet)
        tell(f"Sheet: {sheet}")
    if as_json:
        print_json(
            {"loops": loops, **report["all"], "kinds": {k: v for k, v in report.items() if k != "all"}}
        )
        return
    say(f"{'motion':<8}{'moves':>7}{'mm p50':>9}{'mm p95':>9}{'deg p50':>9}{'deg p95':>9}{'ms p50':>9}")
    for kind, row in report.items():
        say(f"{kind:<8}{row['moves']:>7}" + "".join(f"{value:>9.2f}" for value in list(row.values())[1:]))
