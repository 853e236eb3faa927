import pickle
import re

import pytest
from properties import given, settings, st

from hwm.errors import HwmError, InputError, NoPlan, PlannerFailed
from hwm.files.text import MAX_FILE_BYTES, read_text
from hwm.symbolic.actions import Action
from hwm.symbolic.reader import read_domain

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def tokens(text):
    return re.findall(r"[()]|[^\s()]+", text)


def numbered(text):
    return "\n".join(f"{number:3} {line}" for number, line in enumerate(text.splitlines(), 1))


@pytest.mark.parametrize(
    "paste",
    [
        lambda text: f"Sure (see below)! Here it is:\n```lisp\n{text}```\nLet me know; I can do more :)",
        lambda text: f"Here is the file:\n{text}\nI hope that helps.",
        lambda text: (
            text.replace("-", "\u2212").replace("fi", "\ufb01").replace("?", "? ").replace("(:", "(: ")
        ),
        lambda text: text.replace(" ", "\u200b\u2003").replace("\n", "\r"),
        lambda text: text.replace("\n", " // why (\n").replace("(:", "/* a\nnote) */ (:"),
        lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
        lambda text: text.replace(" - ", "- ").replace("a b-", "a, b-").replace(" ?", "?"),
        lambda text: f"; caf\xe9\n{text}".encode("cp1252"),
        lambda text: text.encode("utf-16-be"),
        numbered,
    ],
)
def test_pasted_text_means_the_same(paste, read, base):
    assert read(*map(paste, base)) == read(*base)


def test_one_file_may_hold_both_definitions(read, base):
    assert read("".join(base), "".join(base)) == read(*base)


def test_types_may_be_left_undeclared(read, base):
    assert read(base[0].replace("(:types cube)", ""), base[1]) == read(*base)


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("(held ?x) (top ?y))", "(hled ?x) (top ?y))", 9, "Did you mean 'held'?"),
        ("(held ?x) (top ?y))", "(held x) (top ?y))", 9, "Did you mean '?x'?"),
        ("(held ?x) (top ?y))", "(held ?z) (top ?y))", 9, "?z is not declared"),
        ("(held ?x) (top ?y))", "(held ?x (top ?y))", 9, "on line 9, after ?x"),
        ("(not (top ?x)) (not (down", "(not (top ?x) (not (down", 7, "on line 7, after (top ?x)"),
        ("(:types cube)", "(:types cube", 3, "belongs on line 3"),
        ("(down ?x) (idle))", "(down ?x) (idle)))", 6, "too many"),
        ("(top ?x) (down ?x)", "(top ?x)) (down ?x)", 6, "too many"),
        (":precondition (and (held", ":preconditions (and (held", 9, "Did you mean ':precondition'?"),
        ("(:predicates", "(:predicate", 4, "Did you mean ':predicates'?"),
        ("(:action put", "(:action lift", 8, "already defined on line 5"),
        ("(:types cube)", "(:types cube - box box - cube)", 3, "kind of itself"),
        ("(:action put", "(:durative-action put", 8, "durative actions"),
        ("(held ?x) (top ?y))", "(held ?x) (> (fuel) 1))", 9, "numeric fluents"),
        ("(on ?x ?y) (top ?x)", "(decrease (fuel) 1)", 10, "numeric fluents"),
        ("(on ?x ?y) (top ?x)", "(increase (total-cost) -1)", 10, "a cost cannot be -1"),
        ("(on ?x ?y) (top ?x)", "(probabilistic 0.9 (on ?x ?y))", 10, "probabilistic"),
        ("(:types cube)", "(:types cube) (:derived (up ?x) (not (up ?x)))", 3, "recursive derived"),
        ("(:types cube)", "(:types cube) (:derived (idle) (and))", 7, "derived predicate"),
        ("(domain cubes)", "(stream cubes)", 1, "PDDLStream"),
        ("(:domain cubes)", "(:domain cubes) (:regions)", 2, "BDDL"),
        ("(:objects a b - cube)", "(:objects a - cube b)", 4, "'b' is of type object"),
        ("(down a) (down b)", "(down a)) (down b)", 4, "too many"),
        ("(down a)", "(at 10 (down a))", 4, "timed facts"),
        ("a b - cube", " ".join(f"c{i}" for i in range(2001)) + " - cube", 3, "limit of 2000"),
        ("(and (on a b))", f"(forall ({' '.join(f'?v{i}' for i in range(20))}) (idle))", 5, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_placed_and_named(old, new, line, said, read, base):
    with pytest.raises(InputError) as caught:
        read(*(text.replace(old, new) for text in base))
    assert said in str(caught.value)
    assert caught.value.line == line


def test_a_derived_predicate_stands_for_its_definition(read, base):
    rules = "(:derived (bare ?y - cube) (not (exists (?x - cube) (on ?x ?y)))) (:derived (free ?x) (bare ?x))"
    domain = (
        base[0].replace("(:types cube)", f"(:types cube) {rules}").replace("(and (top ?x)", "(and (free ?x)")
    )
    task = read(domain, base[1])
    assert task.applicable(task.init, Action("lift", ("b",)))
    assert not task.applicable(task.init | {("on", "a", "b")}, Action("lift", ("b",)))
    assert task.derived_predicates == {"bare", "free"}


def test_an_inner_variable_does_not_capture_an_outer_one(read, base):
    effect = "(when (held ?x) (forall (?x - cube) (down ?x)))"
    task = read(base[0].replace("(on ?x ?y) (top ?x)", effect), base[1])
    assert ("down", "b") in task.apply(frozenset({("held", "a")}), Action("put", ("a", "b")))


def test_a_domain_can_be_read_alone(forms):
    task = read_domain(forms / "either" / "domain.pddl")
    assert task.predicates["top"] == ("(either cube tray)",)
    assert task.schemas["lift"].adds == (("held", "?x"),)
    assert not task.objects


def test_files_that_are_no_text_are_refused(tmp_path):
    (tmp_path / "picture.pddl").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "large.pddl").write_bytes(b" " * (MAX_FILE_BYTES + 1))
    for name, said in {
        "picture.pddl": "not a text",
        "large.pddl": "limit",
        "lage.pddl": "large",
        "": "folder",
    }.items():
        with pytest.raises(InputError, match=said):
            read_text(tmp_path / name, "domain")


@pytest.mark.parametrize(
    "error",
    [
        InputError("bad", file="f", line=3, hint="h"),
        NoPlan("no", kind="no-room", objects=["a"]),
        PlannerFailed("x"),
    ],
)
def test_errors_survive_pickling(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


@seeded
@given(
    rng=st.randoms(use_true_random=True), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
)
def test_reformatting_never_changes_the_meaning(rng, encoding, read, courier):
    gaps = [" ", "\t", "\n", "\r\n", "\xa0", "  ", "; (not a comment's end) é\n", " ;;\r"]

    def reformat(text):
        words = (rng.choice([word, word.upper(), word.title()]) + rng.choice(gaps) for word in tokens(text))
        return "".join(words).encode(encoding)

    assert read(*map(reformat, courier)) == read(*courier)


@settings(seeded, max_examples=500)
@given(rng=st.randoms(use_true_random=True))
def test_a_mutated_file_gives_a_task_or_an_hwm_error(rng, read, courier):
    files = [tokens(text) for text in courier]
    extras = [
        "()",
        "-",
        "?",
        ":",
        "either",
        "(either)",
        ":derived",
        "(:metric)",
        "increase",
        "1e999",
        "\0",
        "é",
    ]
    for _ in range(rng.randint(1, 3)):
        words = rng.choice(files)
        at = rng.randrange(len(words))
        words[at : at + rng.choice([0, 1, 1, 4])] = rng.sample(words + extras * 3, rng.randint(0, 1))
    try:
        task = read(*map(" ".join, files))
        task.ground_actions()
        task.goal_share(task.init)
    except HwmError as error:
        assert error.file
