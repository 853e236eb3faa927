"""`report.html`: everything about one run, in one file that needs no other."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from hwm.episode.record import Episode
from hwm.records.notes import describe_breach, describe_harm, hands_note
from hwm.records.pictures.drawing import data_url
from hwm.records.pictures.illustration import Illustration
from hwm.records.pictures.templates import fill
from hwm.symbolic.order import dependencies

_CHART_WIDTH, _CHART_HEIGHT = 1000, 110  # In the units of the template's SVG.


def render_report(
    episode: Episode,
    result: Mapping[str, Any],
    pictures: Illustration,
    video: bytes | None,
    speed: int,
    view: str | None,
) -> str:
    """Return the HTML of a run's report.

    `result` is the run's `result.json`. The video runs `speed` times as fast as the robot did. `view` is the
    file of the 3-D page, if there is one.
    """
    frames = [
        {
            "step": panel.moment.step,
            "time": panel.moment.time,
            "action": panel.moment.action,
            "caption": panel.moment.caption,
            "trouble": panel.moment.trouble,
            "gap": panel.gap,
            "drift": panel.moment.drift,
            "imagined": data_url(panel.imagined),
            "reached": data_url(panel.reached),
        }
        for panel in pictures.panels
        if panel.reached is not None
    ]
    edges = dependencies(episode.problem.task, episode.journal.plan)
    return fill(
        "report.html",
        result=result,
        verdict=pictures.verdict,
        harm=[describe_harm(harm) for harm in result["harm"]],
        hands=result["hands_merged"] and hands_note(result["hands_merged"]),
        frames=frames,
        keyframes=len(pictures.moments),
        ending=data_url(pictures.ending),
        shows_blockage=pictures.shows_blockage,
        edges=edges,
        chart=_chart(episode.tracking, max(result["timing"]["simulated_s"], 0.05)),
        events=_events(result),
        costs=_costs(result["timing"]),
        video=video and data_url(video, "video/mp4"),
        speed=speed,
        view=view,
    )


def _chart(tracking: Sequence[tuple[float, float]], end: float) -> dict[str, Any]:
    """The tracking error in [mm] as an SVG line, with the worst value at each of its columns."""
    worst: dict[int, float] = {}
    for time, error in tracking:
        column = round(_CHART_WIDTH * time / end)
        worst[column] = max(worst.get(column, 0.0), 1000 * error)
    top = _round_up(max(worst.values(), default=1.0))
    pause, path, last = max(2.0, _CHART_WIDTH * 0.11 / end), [], -math.inf
    for column, error in worst.items():  # The line breaks where nothing was being tracked.
        path.append(
            f"{'M' if column - last > pause else 'L'}{column},{_CHART_HEIGHT * (1 - error / top):.1f}"
        )
        last = column
    tick, errors = _round_up(end / 10), sorted(1000 * error for _, error in tracking) or [0.0]
    return {
        "end": end,
        "top": top,
        "path": "".join(path),
        "ticks": [k * tick for k in range(int(end / tick) + 1)],
        "median": errors[len(errors) // 2],
        "worst": errors[-1],
    }


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(value, 1e-3)))
    return next(step * unit for step in (1, 2, 5, 10) if step * unit >= value)


def _events(result: Mapping[str, Any]) -> list[tuple[float, str, str, str]]:
    """The time, the family, the kind and the details of everything that was out of the ordinary."""
    events = [(d["time"], "disturbance", d["kind"], ", ".join(d["objects"])) for d in result["disturbances"]]
    events += [(r["time"], "replan", r["kind"], r["reason"]) for r in result["replan_reasons"]]
    events += [(i["time"], "replan", i["kind"], i["reason"]) for i in result["incidents"]]
    events += [(b["time"], "breach", f"{b['kind']} breach", describe_breach(b)) for b in result["breaches"]]
    return sorted(events)


def _costs(timing: Mapping[str, float]) -> list[tuple[str, float]]:
    before = timing["wall_s"] - timing["execute_s"]
    planning = min(timing["planning_s"], before)  # The rest of it was replanning, while executing.
    agent = timing["execute_s"] - timing["physics_s"] - timing["render_s"]
    return [
        ("Loading, laying out and the first look", before - planning),
        ("Planning and imagining", planning),
        ("Physics", timing["physics_s"]),
        ("Rendering the cameras", timing["render_s"]),
        ("Perception, control and thinking on the way", max(0.0, agent)),
    ]
