"""Generated kits: parts put at exact poses, in pockets, side by side and on each other."""

from __future__ import annotations

from hwm.lab.procedural.kits import kit
from hwm.lab.studies.generated import generated_tasks
from hwm.lab.studies.harness import Study


def run(study: Study) -> str:
    return generated_tasks(study, kit, 50)
