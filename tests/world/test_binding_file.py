"""Binding files, and the guess that stands in for one."""

from pathlib import Path

import numpy as np
import pytest

from hwm.errors import InputError
from hwm.robot.robot_file import load_robot
from hwm.symbolic.actions import Action
from hwm.tasks.catalogue import locate_problem
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.relations import Fact, Relation

FORMAT1 = Path(__file__).with_name("format1")


def bind(tmp_path, text, **more):
    (tmp_path / "binding.toml").write_text(text)
    (tmp_path / "scene.toml").write_text("[objects.mat]\nshape = 'pad'")
    files = {"binding": tmp_path / "binding.toml", "scene": tmp_path / "scene.toml"}
    return load_problem(FORMAT1 / "domain.pddl", FORMAT1 / "problem.pddl", **files, **more)


def respelled(tmp_path, bundled, *changes):
    """A bundled problem in other words, and without its binding."""
    for file, name in zip(locate_problem(bundled), ("domain.pddl", "problem.pddl"), strict=True):
        text = file.read_text()
        for old, new in changes:
            text = text.replace(old, new)
        (tmp_path / name).write_text(text)
    return tmp_path / "domain.pddl", tmp_path / "problem.pddl"


@pytest.mark.parametrize(
    ("rules", "atom", "meaning"),
    [
        ('"(AT ?X ?Y)" = "On ?x ?y"', "at jam top", "on jam top"),
        ('"at ?x ?y" = "(in ?x ?y)"', "at jam top", "in jam top"),
        ('"(gripped ?x)" = "not hand-empty"', "gripped jam", "not hand-empty"),
        ('"(gripped ?x)" = "(not (hand-empty))"', "gripped jam", "not hand-empty"),
        ('idle = "hand-empty"', "idle", "hand-empty"),
        ('"(down ?x)" = "on ?x mat"', "down jam", "on jam mat"),
        ('"(at ?x ?y - shelf)" = "on ?x ?y"', "at jam hamper", ""),
        ('"(at ?x ?y)" = ["on ?x ?y", "upright ?x"]', "at jam top", "on jam top, upright jam"),
        ('"(at ?x ?y)" = "on ?x ?y"\n"(at ?x ?y - basket)" = "in ?x ?y"', "at jam hamper", "in jam hamper"),
        ('"(at ?x ?y)" = "on ?x ?y"\n"(at ?x top)" = "on ?x table"', "at jam top", "on jam table"),
    ],
)
def test_a_rule_gives_an_atom_its_meaning(tmp_path, rules, atom, meaning):
    binding = bind(tmp_path, f"[predicates]\n{rules}").binding
    assert ", ".join(map(str, binding.meanings(tuple(atom.split())))) == meaning


def test_an_action_may_stand_for_a_press(tmp_path):
    binding = bind(tmp_path, '[actions]\n"(ring ?k)" = "press ?k"').binding
    assert binding.event(Action("ring", ("bell",))) == Fact("press", ("bell",))


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('"(griped ?x)" = "holding ?x"', ["no predicate 'griped'", "'gripped'"]),
        ('"(at ?x)" = "holding ?x"', ["takes 2 arguments"]),
        ('"(at ?x ?y)" = "onn ?x ?y"', ["Did you mean 'on'", "hand-empty"]),
        ('"(down ?x)" = "on ?x"', ["takes 2 arguments"]),
        ('"(down ?x)" = "on ?y table"', ["?y is not on the left"]),
        ('"(down ?x)" = "on ?x tabel"', ["'table'"]),
        ('"(down x)" = "on x table"', ["?x"]),
        ('"(at ?x ?x)" = "on ?x ?x"', ["twice"]),
        ('"(at ?x ?y - shelve)" = "on ?x ?y"', ["'shelf'"]),
        ('"(at ?x ?y -)" = "on ?x ?y"', ["type"]),
        ('"(down ?x)" = ""', ["empty"]),
        ('"(down ?x)" = true', ["text in quotes"]),
        ('(down ?x) = "on ?x table"', ["in quotes"]),
        ('"idle" = "hand-empty"', ["already bound"]),
    ],
)
def test_a_wrong_rule_is_refused_at_its_line(tmp_path, rule, words):
    with pytest.raises(InputError) as caught:
        bind(tmp_path, f'[predicates]\n"(idle)" = "hand-empty"\n{rule}\n')
    assert (Path(caught.value.file).name, caught.value.line) == ("binding.toml", 3)
    assert all(word in str(caught.value) for word in words), caught.value


def test_an_action_names_a_skill_and_not_a_relation(tmp_path):
    with pytest.raises(InputError, match="names a skill\n  Choose from: .*press"):
        bind(tmp_path, '[actions]\n"(lift ?i)" = "holding ?i"')


def test_a_relation_of_ones_own_shapes_the_start_and_leaves_no_trace(tmp_path):
    left = Relation(1, lambda scene, state, x: state.poses[x].position[1] > 0.2)
    text = '[predicates]\n"(down ?x)" = "left ?x"'
    problem = bind(tmp_path, text, relations={"left": left})
    for seed in range(4):
        assert (
            lay_out(problem, load_robot(), np.random.default_rng(seed)).start.poses["jam"].position[1] > 0.2
        )
    with pytest.raises(InputError, match="no relation 'left'"):
        bind(tmp_path, text)


@pytest.mark.parametrize(("table", "empty"), [("ontable", "handempty"), ("on_table", "ARM-EMPTY")])
def test_the_usual_spellings_are_guessed(tmp_path, table, empty):
    problem = load_problem(
        *respelled(tmp_path, "blocks/shuffle-6", ("on-table", table), ("hand-empty", empty))
    )
    usual = load_problem("blocks/shuffle-6")
    assert problem.binding.facts(problem.task.init) == usual.binding.facts(usual.task.init)
    assert f'"({table} ?x)" = "on ?x table"' in problem.notes[0]
    assert not problem.warnings and not usual.notes


def test_a_robot_gets_no_body_and_a_table_is_the_table(tmp_path):
    changes = [
        ("(:types block)", "(:types block robot) (:constants table - block arm - robot)"),
        ("(hand-empty))\n\n", "(handempty ?r - robot))\n"),
        ("(hand-empty)", "(handempty arm)"),
        ("(on-table ?b - block)", ""),
        *((f"(on-table {name})", f"(on {name} table)") for name in ("?b", "a", "b", "c")),
    ]
    problem = load_problem(*respelled(tmp_path, "blocks/tower-3", *changes))
    assert list(lay_out(problem, load_robot(), np.random.default_rng(0)).scene.bodies) == ["table", *"abc"]


@pytest.mark.parametrize("word", ["smaller", "larger"])
def test_the_direction_of_hanois_sizes_is_read_from_its_use(tmp_path, word):
    problem = load_problem(*respelled(tmp_path, "hanoi/discs-3", ("wider", word)))
    assert problem.binding.meanings((word, "d2", "d1"))[0] == Fact("wider", ("d2", "d1"))


def test_hanoi_with_the_narrower_disc_first(tmp_path):
    changes = [("(wider ?s - support ?d - disc)", "(smaller ?d ?s)"), ("(wider ?to ?d)", "(smaller ?d ?to)")]
    changes += [
        (f"(wider {a} {b})", f"(smaller {b} {a})")
        for a in ("d2", "d3", "left", "middle", "right")
        for b in ("d1", "d2", "d3")
    ]
    problem = load_problem(*respelled(tmp_path, "hanoi/discs-3", *changes))
    assert problem.binding.meanings(("smaller", "d1", "d2"))[0] == Fact("wider", ("d2", "d1"))


def test_an_unfamiliar_domain_points_to_init(tmp_path):
    with pytest.raises(InputError, match="hwm init"):
        load_problem(*respelled(tmp_path, "blocks/tower-3", ("(on ", "(craves ")))
