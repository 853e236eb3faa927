import pytest

import hwm
from hwm.cli.app import main
from hwm.records.replay import replay
from hwm.skills.decomposition import moves_for
from hwm.skills.grasp import Grasp
from hwm.skills.library import Skills


@pytest.fixture
def wipe(doc_example):
    return doc_example("your-own-skill.md")


def task():
    return hwm.load("domain.pddl", "problem.pddl")


def test_the_skill_in_the_docs_is_run_drawn_and_replayed(wipe):
    result = wipe["result"]
    (step,) = result.steps
    assert result.success and not step["troubles"] and step["source"] == "sampled"
    assert step["moves"] == ["grasp sponge", "wipe stain", "place sponge on table"]
    captions = [moment.caption for moment in result._pictures.moments]
    assert captions[3:7] == ["bring the sponge", "touch down", "wipe stain", "lift off"]
    assert replay(result.save("run")).comparison()["position_error"] == 0


def test_a_move_that_leaves_no_fact_counts_only_if_it_is_witnessed(wipe):
    class Hover(wipe["Wipe"]):
        def sample(self, scene, belief, move):
            return [[way[0], way[-1]] for way in super().sample(scene, belief, move)]

    class Unwitnessed(wipe["Wipe"]):
        witnessed = hwm.Skill.witnessed

    for skill in (Hover(), Unwitnessed()):
        result = hwm.run(task(), skills=[skill], predictor="sampled")
        assert result.steps[0]["ok"] and result.failure["kind"] == "goal-missed"


def test_a_skill_that_is_named_and_not_given_is_bad_input(wipe, capsys):
    with pytest.raises(hwm.InputError, match="binding.toml:2: .*no skill 'wipe'"):
        hwm.run(task())
    assert main(["check", "domain.pddl", "problem.pddl"]) == 2 and "skills=" in capsys.readouterr().err
    with pytest.raises(hwm.InputError, match="one name"):
        hwm.run(task(), skills=[wipe["Wipe"](), wipe["Wipe"]()])


def test_the_network_proposes_nothing_for_a_skill_that_it_has_not_learned(wipe):
    result = hwm.run(task(), skills=[wipe["Wipe"]()], predictor="learned")
    assert result.failure["kind"] == "no-keyframes" and "--predictor auto" in result.failure["message"]


def test_a_binding_can_force_a_push_of_what_could_be_grasped(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        "(define (domain d) (:predicates (at ?x ?p) (loose ?x) (mat ?p)) (:action slide :parameters (?x ?p)"
        " :precondition (and (loose ?x) (mat ?p)) :effect (at ?x ?p)))"
    )
    (tmp_path / "p.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a m) (:init (loose a) (mat m)) (:goal (at a m)))"
    )
    (tmp_path / "p.toml").write_text(
        "[objects.a]\nsize = [0.06, 0.06, 0.04]\nposition = [0.45, -0.1]\n"
        '[objects.m]\nshape = "pad"\nsize = [0.14, 0.14, 0.002]\nposition = [0.5, 0.1]'
    )
    bound = '[predicates]\n"(at ?x ?p)" = "on ?x ?p"\n'
    for more, moves in (
        ("", ["grasp a", "place a on m"]),
        ('[actions]\n"(slide ?x ?p)" = "push ?x"', ["push a on m"]),
    ):
        (tmp_path / "binding.toml").write_text(bound + more)
        result = hwm.run(hwm.load(tmp_path / "domain.pddl", tmp_path / "p.pddl"), predictor="sampled")
        assert result.success and result.steps[0]["moves"] == moves


def test_a_skill_with_a_bundled_name_is_the_one_that_is_sampled():
    class Mine(Grasp):
        pass

    result = hwm.run("blocks/tower-3", skills=[Mine()])
    assert result.success and [step["source"] for step in result.steps[:2]] == ["sampled", "learned"]


def test_a_moves_effects_claim_their_facts_from_the_bundled_skills(tabletop):
    scene, _ = tabletop(a=("box", (0.04,) * 3, (0.5, 0, 0.02)))
    facts = hwm.Fact("on", ("a", "table")), hwm.Fact("tidy", ("a",))

    class Tidy(hwm.Skill):
        name, sample = "tidy", None

        def claim(self, scene, fact, change):
            return hwm.Move("tidy", "a", effects=facts) if fact.relation == "tidy" else None

    assert list(map(str, moves_for(scene, Skills([Tidy()]), hwm.Change(frozenset(facts))))) == ["tidy a"]
