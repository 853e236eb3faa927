"""Fitting the probability of success on executed episodes, and testing it on others.

The fit is written as `calibration.json`. Copied into `assets/`, it becomes the one that hwm uses.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hwm.agent.confidence import (
    CALIBRATION_FORMAT,
    Calibration,
    Conditions,
    Geometry,
    features,
    geometries_of,
)
from hwm.bench.suites import find_cases
from hwm.bench.tables import Record, markdown_table
from hwm.data.procedural.workshop import short_task
from hwm.episode.calibration import MOST_ACTION_NOISE, MOST_DEPTH_NOISE, conditions_of
from hwm.episode.episode import run_episode
from hwm.episode.record import Episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.storage import write_json
from hwm.geometry.pose import Array
from hwm.lab.forecasts import calibration_error, reliability
from hwm.lab.studies.harness import Study
from hwm.tasks.problem import load_problem

_FITTING_SEEDS = 500_000  # Added to the seeds that are tested on.
_RIDGE = 0.05


def _draw_settings(rng: np.random.Generator, seed: int) -> Settings:
    action, depth = (float(most * rng.random() ** 1.5) for most in (MOST_ACTION_NOISE, MOST_DEPTH_NOISE))
    quiet = rng.random(2) < (0.25, 0.4)
    return Settings(
        seed=seed,
        action_noise=0.0 if quiet[0] else action,
        depth_noise=0.0 if quiet[1] else depth,
        control_hz=None if rng.random() < 0.5 else 20,
        open_loop=bool(rng.random() < 0.4),
        timeout=60,
    )


def outcome(seed: int) -> Record:
    """Generate a short task, execute its own plan under random noise, and return the record to fit on."""
    rng = np.random.default_rng([seed, 1])
    shop = short_task(rng)
    settings = replace(_draw_settings(rng, seed), plan=shop.plan)
    try:
        return _record(run_episode(shop.load(), settings))
    except InputError:  # The drawn scene overlaps.
        return {"accepted": False}


def long_outcome(seed: int) -> Record:
    """Run a bundled task under little noise, and return the record to fit on.

    Only many moves can show how small the hazard of an easy one is.
    """
    rng, cases = np.random.default_rng([seed, 2]), find_cases(["recovery", "everyday", "packing"])
    level = float(rng.uniform(0, 1.5) * rng.integers(2))
    settings = Settings(seed=seed, depth_noise=0.003 * level, action_noise=0.01 * level, timeout=120)
    return _record(run_episode(load_problem(*cases[rng.integers(len(cases))].source), settings))


def _record(episode: Episode) -> Record:
    if episode.confidence is None:
        return {"accepted": False}
    conditions, steps = conditions_of(episode.settings), geometries_of(episode.layout.scene, episode.agenda)
    return {
        "accepted": True,
        "success": episode.success,
        "conditions": asdict(conditions),
        "moves": [asdict(move) for step in steps for move in step],
        # The world model's part of the probability that was shown.
        "forecast": episode.confidence.probability
        / float(Calibration.shipped().steps(steps, conditions).prod()),
    }


def _geometry(stored: Record) -> Geometry:
    if "kind" not in stored:
        return Geometry(**stored)
    # A record of format 1 has the move's kind in place of its manner.
    lengths = {key: value for key, value in stored.items() if key != "kind"}
    return Geometry(stored["kind"] == "place", stored["kind"] in ("open", "close", "push"), **lengths)


def fit(records: Sequence[Record]) -> Calibration:
    """Fit non-negative hazard weights by maximum likelihood.

    An episode succeeds only if each of its moves does.
    """
    rows = [
        (index, features(_geometry(move), Conditions(**record["conditions"])))
        for index, record in enumerate(records)
        for move in record["moves"]
    ]
    owners, names = np.array([index for index, _ in rows]), list(rows[0][1])
    inputs, won = (
        np.array([[1.0, *row.values()] for _, row in rows]),
        np.array([r["success"] for r in records]),
    )

    foreseen = -np.log([max(r.get("forecast", 1.0), 1e-6) for r in records])

    def cost(weights: Array) -> tuple[float, Array]:
        logits = inputs @ weights
        surprise = np.bincount(owners, np.logaddexp(0, logits)) + foreseen + 1e-12  # -log P(success)
        slope = np.where(won, 1.0, -1 / np.expm1(surprise))[owners] * expit(logits)
        value = np.where(won, surprise, -np.log(-np.expm1(-surprise))).sum()
        return value + _RIDGE * weights[1:] @ weights[1:], slope @ inputs + 2 * _RIDGE * np.append(
            0, weights[1:]
        )

    start, limits = np.append(-3.0, np.zeros(len(names))), [(None, None), *[(0, None)] * len(names)]
    bias, *weights = minimize(cost, start, jac=True, bounds=limits).x.round(4).tolist()
    return Calibration(bias, {name: weight for name, weight in zip(names, weights, strict=True) if weight})


def _scores(title: str, forecasts: Array, won: Array) -> dict[str, str]:
    error = calibration_error(forecasts, won)
    brier, base = np.square(forecasts - won).mean(), won.var()
    return {
        "Model": title,
        "Episodes": str(len(won)),
        "Failed": f"{1 - won.mean():.0%}",
        "Calibration error": f"{error:.3f}",
        "Brier score": f"{brier:.3f}",
        "Base rate's": f"{base:.3f}",
    }


def run(study: Study) -> str:
    seeds = study.seeds(600)
    practice = [seed + _FITTING_SEEDS for seed in seeds]
    fitting = study.each(outcome, practice) + study.each(long_outcome, practice[::8])
    fitting, held_out = ([r for r in each if r["accepted"]] for each in (fitting, study.each(outcome, seeds)))
    fitted = fit(fitting)
    document = {"format": CALIBRATION_FORMAT, "episodes": len(fitting), **asdict(fitted)}
    write_json(study.out / "calibration.json", document)
    won, rows = np.array([record["success"] for record in held_out], dtype=float), []
    for title, model in (("this fit", fitted), ("shipped", Calibration.shipped())):
        plans = (
            ([[_geometry(move) for move in r["moves"]]], Conditions(**r["conditions"])) for r in held_out
        )
        forecasts = np.array([model.steps(*plan)[0] for plan in plans]) * [
            r.get("forecast", 1.0) for r in held_out
        ]
        rows.append(_scores(title, forecasts, won))
    with study.plot("reliability") as axes:
        said, seen, counts = np.array(reliability(forecasts, won)).T
        axes.plot([0, 1], [0, 1], color="0.7")
        axes.errorbar(said, seen, 1.96 * np.sqrt(said * (1 - said) / counts), fmt="o-", capsize=2)
        for x, y, count in zip(said, seen, counts, strict=True):
            axes.annotate(f"{count:.0f}", (x, y), (6, -10), textcoords="offset points", fontsize=8)
        axes.set(xlabel="forecast probability", ylabel="share that succeeded")
    return markdown_table(rows)
