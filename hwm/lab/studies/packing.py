"""Generated packings: polyominoes that fill a marked area or a tray, with little play."""

from __future__ import annotations

from hwm.lab.procedural.packings import packing
from hwm.lab.studies.generated import generated_tasks
from hwm.lab.studies.harness import Study


def run(study: Study) -> str:
    return generated_tasks(study, packing, 50)
