"""Success on the six-block tasks against depth and action noise together."""

from __future__ import annotations

from statistics import fmean

from hwm.bench.tables import markdown_table
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, rate

_DEPTH, _ACTION = 0.003, 0.01  # [m], [rad] at level 1.
_LEVELS = (1, 2, 4)
_VARIANTS: dict[str, dict[str, bool | int]] = {
    "closed loop": {},
    "closed loop, 20 Hz": {"control_hz": 20},
    "open loop": {"open_loop": True},
}


def run(study: Study) -> str:
    rows = {
        f"{variant} {level}": Settings(
            predictor="learned",
            depth_noise=level * _DEPTH,
            action_noise=level * _ACTION,
            timeout=60,
            **changes,  # type: ignore[arg-type]
        )
        for variant, changes in _VARIANTS.items()
        for level in _LEVELS
    }
    results = study.bench("six-blocks", study.seeds(7), rows)
    won = {row: [record["success"] for record in records] for row, records in results.items()}
    with study.plot("noise") as axes:
        for variant in _VARIANTS:
            axes.plot(
                _LEVELS, [100 * fmean(won[f"{variant} {level}"]) for level in _LEVELS], "o-", label=variant
            )
        axes.set(xlabel="noise, in units of 3 mm and 0.01 rad", ylabel="success [%]", ylim=(-3, 103))
        axes.legend()
    return markdown_table(
        [
            {"Depth, action noise": f"{1000 * level * _DEPTH:g} mm, {level * _ACTION:g} rad"}
            | {
                variant.capitalize().replace("hz", "Hz"): rate(won[f"{variant} {level}"])
                for variant in _VARIANTS
            }
            for level in _LEVELS
        ]
    )
