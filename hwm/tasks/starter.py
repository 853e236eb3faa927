"""Commented starter files for a domain and a problem of one's own."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import FULL, OutputError
from hwm.files.toml_file import FORMAT, toml_key
from hwm.geometry.catalog import SHAPES
from hwm.symbolic.reader import read_domain, read_task
from hwm.symbolic.task import PddlTask
from hwm.tasks.binding_file import format_rule
from hwm.tasks.catalogue import locate_problem
from hwm.tasks.guess import guess_rules
from hwm.tasks.problem import BINDING_FILE
from hwm.world.scene import TABLE

_BINDING = """\
# What the predicates of the domain '{domain}' mean physically. Those left out are purely symbolic.
#
#   on x y       x rests on y, which may be `table`     holding x    the fingers hold x
#   in x y       x is in a hollow thing or region        hand-empty   they hold nothing
#   clear x      nothing rests on x                     pressed x    the button x is latched
#   open x       the drawer or door x is open           closed x     it is shut
#   wider x y    x is the wider; it orders sizes        above x y    x is somewhere up a stack on y
#   around x y   y rises through a hole in x            hangs x y    x hangs from y
#   at x y       x is placed and turned as the pose y   level x      x's own z is within 3 degrees of up
#   near x y, left-of x y, right-of x y, behind x y, in-front-of x y, upright x, upside-down x, lying x,
#   visible x
#
# A list means all of its relations: "(spans ?x ?a ?b)" = ["on ?x ?a", "on ?x ?b"].
# `not` may precede a relation, and an argument may be ignored. One predicate may mean different things
# by type: "(at ?x ?l - shelf)" = "on ?x ?l" and "(at ?x ?l - basket)" = "in ?x ?l".
format = {format}

[predicates]
{predicates}

# Only to name an action's skill: a press that no fact records, or "push ?x" for what could be carried.
[actions]
{actions}

# Defaults for each object of a type. Shapes: {shapes}.
{types}
"""

_SCENE = """\
# The scene of the problem '{problem}', in metres, radians and kilograms. The robot stands at the origin
# and faces +x, and the table top is z = 0. Whatever is left out is generated from :init and the seed.
format = {format}

# The keys of an object. One that the PDDL does not name is an obstacle.
# [objects.wall]
# shape = "box"                # {shapes}
# size = [0.2, 0.02, 0.2]      # full extents
# position = [0.7, 0.3]        # the centre; without z, it rests on its support
# yaw = 0.0                    # also roll and pitch, as in URDF
# jitter = 0.03                # each seed moves it by up to this much
# color = "gray"               # a name or "#rrggbb"
# mass = 0.5
# fixed = true

# A pose has no body. It is the y of `at x y`.
# [objects.mark]
# shape = "pose"
# position = [0.5, 0.1]        # where x's centre is to be; without z, any height will do
# yaw = 1.2
# tolerance = 0.005
# angle_tolerance = 0.1

{objects}

# Neither the robot nor what it holds may enter.
# [[keep_out]]
# position = [0.5, 0.45, 0.1]
# size = [0.1, 0.1, 0.2]

# [guardrails]
# clearance = 0.01
# tool_speed = 0.5
"""


def write_starters(
    domain: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None
) -> list[Path]:
    """Write `binding.toml` beside the domain and a scene beside the problem, where there is none yet.

    Returns the files that were written.
    """
    if problem is None and (Path(domain).exists() or Path(domain).suffix):
        domain_file, problem_file = Path(domain), None
    else:
        domain_file, problem_file = locate_problem(domain, problem)
    bundled = bundled_folder("domains")
    if (problem_file or domain_file).resolve().is_relative_to(bundled):
        hint = f"To change it, copy the folder {domain_file.parent}."
        raise InputError("this is a bundled problem, and it needs no starter files", hint=hint)
    task = read_domain(domain_file) if problem_file is None else read_task(domain_file, problem_file)
    texts = {domain_file.with_name(BINDING_FILE): _binding(task)}
    if problem_file is not None:
        texts.setdefault(problem_file.with_suffix(".toml"), _scene(task))
    return [file for file, text in texts.items() if _create(file, text)]


def _binding(task: PddlTask) -> str:
    guessed = {rule.name: rule for rule in guess_rules(task)}
    actions = (
        f'# {_head(name, [p.name for p in schema.parameters])} = "press {schema.parameters[-1].name}"'
        for name, schema in task.schemas.items()
        if schema.parameters and not any(change.atom[0] in guessed for change in schema.changes)
    )
    types = (
        f'# [types.{toml_key(kind)}]\n# shape = "box"\n# size = [0.04, 0.04, 0.04]'
        for kind in [kind for kind in task.types if kind != "object"] or ["object"]
    )
    lines = [f"{format_rule(rule)}  # guessed from the name" for rule in guessed.values()]
    lines += (_unbound(name, task) for name in task.predicates if name not in guessed)
    return _BINDING.format(
        domain=task.domain_name,
        format=FORMAT,
        predicates="\n".join(lines),
        actions="\n".join(actions) or '# "(cook ?dish ?knob)" = "press ?knob"',
        shapes=", ".join(SHAPES),
        types="\n\n".join(types),
    )


def _unbound(name: str, task: PddlTask) -> str:
    types = task.predicates[name]
    variables = ["?x", "?y", "?z", *(f"?x{n + 1}" for n in range(3, len(types)))][: len(types)]
    meaning = ("hand-empty", "holding ?x", "on ?x ?y")[min(len(types), 2)]
    remarks = [", ".join(types)] * any(kind != "object" for kind in types)
    remarks += ["no action changes it"] * (name in task.static_predicates)
    return f'# {_head(name, variables)} = "{meaning}"' + (f"  # {'; '.join(remarks)}" if remarks else "")


def _scene(task: PddlTask) -> str:
    objects = "\n\n".join(_objects(task))
    return _SCENE.format(problem=task.name, format=FORMAT, shapes=", ".join(SHAPES), objects=objects)


def _objects(task: PddlTask) -> Iterator[str]:
    for index, name in enumerate(name for name in task.objects if name != TABLE):
        row, column = divmod(index, 7)
        position = [round(0.44 + 0.12 * (row % 3), 2), round(0.14 * (column - 3), 2)]
        yield f"# [objects.{toml_key(name)}]\n# position = {position}"


def _head(name: str, variables: list[str]) -> str:
    return json.dumps(f"({' '.join((name, *variables))})", ensure_ascii=False)


def _create(file: Path, text: str) -> bool:
    created = False
    try:
        with file.open("x", encoding="utf-8") as stream:
            created = True
            stream.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        if created:
            file.unlink(missing_ok=True)  # Half a file would be taken for the user's own next time.
        if error.errno in FULL:
            raise OutputError(f"Cannot write {file}: {error.strerror}. Free some space.") from None
        hint = "Copy the PDDL files to a folder that you can write to."
        raise InputError(f"cannot write this file: {error.strerror}", file=file, hint=hint) from None
    return True
