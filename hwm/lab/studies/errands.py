"""Generated errands of the mobile Panda, among furniture in one or two rooms."""

from __future__ import annotations

from hwm.lab.procedural.errands import errand
from hwm.lab.studies.generated import generated_tasks, outcomes
from hwm.lab.studies.harness import Study


def run(study: Study) -> str:
    return outcomes({"Errands": generated_tasks(study, errand, 100)})
