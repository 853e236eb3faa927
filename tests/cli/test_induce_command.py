import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import hwm as api
from hwm.data.demonstrations.collection import Collection, EpisodeSource
from hwm.files.bundled import bundled_folder

FROZEN = Path(__file__).parents[1] / "keyframes"
DOMAINS = bundled_folder("domains")
STORES = """(define (domain stores) (:types tin - item shelf bell)
  (:predicates (loose ?i - item) (shelved ?i - item ?s - shelf) (counted ?i - item))
  (:action shelve :parameters (?i - item ?s - shelf) :precondition (and (loose ?i) (counted ?i))
    :effect (and (shelved ?i ?s) (not (loose ?i))))
  (:action count :parameters (?i - item) :precondition (loose ?i) :effect (counted ?i))
  (:action ring :parameters (?b - bell) :effect (and)))"""
BINDING = """[predicates]
"(loose ?x)" = "on ?x table"
"(shelved ?x ?s)" = "on ?x ?s"
[actions]
"(ring ?b)" = "press ?b"
[types.tin]
file = "tin.obj"
"""


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """One demonstration, of an action that moves nothing and one that takes two moves. Its sources are gone."""
    folder, out = tmp_path_factory.mktemp("stores"), tmp_path_factory.mktemp("data") / "stores.h5"
    (folder / "domain.pddl").write_text(STORES)
    (folder / "binding.toml").write_text(BINDING)
    shutil.copy(DOMAINS / "household/meshes/carton.obj", folder / "tin.obj")
    (folder / "one.pddl").write_text(problem("t"))
    source = EpisodeSource(str(folder / "domain.pddl"), str(folder / "one.pddl"), images=False)
    assert list(Collection(source, out, range(1)).run()) == [(0, 2)]
    shutil.rmtree(folder)
    return out


def problem(*tins):
    init, goal = (" ".join(form.format(tin) for tin in tins) for form in ("(loose {})", "(shelved {} s)"))
    objects = f"{' '.join(tins)} - tin s - shelf"
    return f"(define (problem p) (:domain stores) (:objects {objects}) (:init {init}) (:goal (and {goal})))"


def test_the_users_own_problems_run_on_what_was_learned(stores, hwm):
    ending = hwm(f"induce {stores} --out learned --json")
    operators = {each["name"]: each for each in ending.json["operators"]}
    assert list(operators) == ["shelve", "count"] and operators["shelve"]["steps"] == 1
    assert operators["shelve"]["preconditions"] == ["(counted ?i)", "(loose ?i)"]
    assert "Never demonstrated by name, and so left out: ring." in ending.json["doubts"]
    Path("two.pddl").write_text(problem("u", "v"))
    result = api.run(api.load("learned/domain.pddl", "two.pddl"), predictor="sampled", perception="state")
    assert result.success and len(result.plan) == 4 and result.objects["v"]["shape"] == "mesh"


def test_a_data_set_keeps_no_rule_of_the_domain(stores):
    assert b":precondition" not in stores.read_bytes() and b"(:action shelve" in stores.read_bytes()


def test_without_names_each_move_is_a_step(stores, hwm):
    ending = hwm(f"induce {stores} --out learned --no-names")
    assert "(pick-on-table ?x)  invented from 1 step" in ending.out and "(put-on ?x ?y)" in ending.out
    assert "shelve" not in Path("learned/domain.pddl").read_text()


@pytest.mark.parametrize("version", ["format1", "format2"])
def test_older_data_sets_give_their_actions_and_relations(version):
    api.induce(FROZEN / version / "pair.h5", "learned")
    with pytest.warns(api.HwmWarning, match="not 'induced'"):
        task = api.load("learned/domain.pddl", "pair.pddl")
    assert list(map(str, api.plan(task))) == ["(pick-up b)", "(stack b a)"]


def record(path, relations=True):
    """In robomimic's layout: the hand comes down on b, carries it onto a, and leaves."""
    stops = np.array(
        [(0, 0, 0.2), (0, 0, 0), (0, 0, 0), (0, 0, 0.2), (0.2, 0, 0.04), (0.2, 0, 0.04), (0.2, 0, 0.2)]
    )
    hand = np.concatenate([np.linspace(a, b, 10) for a, b in zip(stops, stops[1:], strict=False)])
    closed = (np.arange(60) >= 12) & (np.arange(60) < 42)
    places = ["on b table"] * 15 + ["holding b"] * 30 + ["on b a"] * 15
    places[34] = "on b a"  # A misreading between two keyframes.
    with h5py.File(path, "w") as file:
        file["data/demo_0/obs/robot0_eef_pos"], file["data/demo_0/actions"] = hand, 2.0 * closed[:, None] - 1
        if relations:
            file["data/demo_0/relations"] = [f"on a table\n{place}" for place in places]


def test_one_long_motion_is_cut_at_its_keyframes():
    record("demos.hdf5")
    induced = api.induce("demos.hdf5")
    assert {each.name: each.steps for each in induced.operators} == {"pick-on-table": 1, "put-on": 1}
    assert '"(on-table ?x)" = "on ?x table"' in induced.binding


def test_bad_input_is_refused_and_nothing_is_overwritten(stores, hwm):
    record("bare.hdf5", relations=False)
    Path("cut.h5").write_bytes(stores.read_bytes()[:3000])
    other = shutil.copy(stores, "other.h5")
    with h5py.File(other, "r+") as file:
        file.attrs["signature"] = file.attrs["signature"].replace("ring", "rung")
    before = Path("domain.pddl").read_text()
    for arguments, words in {
        f"{stores} --out .": "exists already",
        "none.h5 --out new": "no such data set",
        "cut.h5 --out new": "damaged",
        "bare.hdf5 --out new": "no relations",
        "pair.pddl --out new": "neither a data set",
        f"{stores} other.h5 --out new": "another domain",
    }.items():
        ending = hwm(f"induce {arguments}")
        assert ending.code == 2 and words in ending.err
    assert Path("domain.pddl").read_text() == before and not Path("new").exists()
