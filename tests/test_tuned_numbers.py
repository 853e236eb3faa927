"""The geometric middle has few tuned numbers, each with a name and a reason, and never asks what kind a shape is."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "hwm"
FILES = [
    f
    for name in ("planning", "sampling", "skills", "collision")
    for f in sorted((PACKAGE / name).glob("*.py"))
]
# A number in a call of these is a count of digits, the shape of an array or the size of a cache.
PLUMBING = {"round", "lru_cache", "eye", "empty", "reshape"}
UNITS = {100, 1000}  # From metres, in a message.
NEGLIGIBLE = 1e-6


def numbers(node, in_message=False):
    """The numbers written under a node that say something about the world."""
    if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in PLUMBING:
        children = [
            node.func,
            *(each for each in node.args if not isinstance(each, ast.Constant | ast.Tuple)),
        ]
    else:
        children = list(ast.iter_child_nodes(node))
    is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
    if is_number and node.value > NEGLIGIBLE and not (in_message and node.value in UNITS):
        yield node
    for child in children:
        yield from numbers(child, in_message or isinstance(node, ast.JoinedStr))


def statements(file):
    """Each statement of the module and of its classes, with the one that follows it."""
    tree = ast.parse(file.read_bytes())
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        yield from (
            (a, b) for a, b in zip(body, [*body[1:], None], strict=True) if not isinstance(a, ast.ClassDef)
        )


def tuned(assignment):
    """Its numbers, but for a doubling or a halving of another constant."""
    is_bare = isinstance(assignment.value, ast.Constant)
    is_order = "stage" in ast.unparse(assignment).partition("=")[0]
    return [n for n in numbers(assignment) if not is_order and (is_bare or n.value not in (1, 2))]


def constants():
    return [(f, a, b) for f in FILES for a, b in statements(f) if isinstance(a, ast.Assign | ast.AnnAssign)]


def test_there_are_fewer_than_150():
    assert 50 < sum(len(tuned(assignment)) for _, assignment, _ in constants()) < 150


def test_each_has_a_reason():
    unexplained = []
    for file, assignment, following in constants():
        lines = file.read_text().splitlines()
        has_comment = "  # " in lines[assignment.end_lineno - 1] or lines[assignment.lineno - 2].startswith(
            "#"
        )
        if tuned(assignment) and not has_comment and not isinstance(following, ast.Expr):
            unexplained.append(f"{file.name}:{assignment.lineno}")
    assert not unexplained


def test_none_stands_in_a_function():
    # Up to 3, a whole number is an axis, a half or a square.
    functions = [(f, node) for f in FILES for node, _ in statements(f) if isinstance(node, ast.FunctionDef)]
    assert not [
        f"{f.name}:{n.lineno}" for f, node in functions for n in numbers(node) if n.value not in (1, 2, 3)
    ]


def test_planning_and_sampling_know_neither_kinds_of_shape_nor_the_tables_name():
    found = []
    for file in (file for file in FILES if file.parent.name in ("planning", "sampling")):
        tree = ast.parse(file.read_bytes())
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            is_kind = isinstance(node, ast.Attribute) and node.attr in ("kind", "round", "flat", "mesh")
            if is_kind and node not in called and ast.unparse(node.value) not in ("ban", "error"):
                found.append(f"{file.name}:{node.lineno}")
            if isinstance(node, ast.Name) and node.id == "TABLE":
                found.append(f"{file.name}:{node.lineno}")
    assert not found
