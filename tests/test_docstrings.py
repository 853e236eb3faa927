"""Every class of hwm says what it is for."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "hwm"


def test_every_class_has_a_docstring():
    # The source is read, since a dataclass makes up a `__doc__`, and some modules need other environments.
    files = sorted(PACKAGE.rglob("*.py"))
    assert files
    undocumented = [
        f"{file.relative_to(PACKAGE.parent)}:{node.lineno}: {node.name}"
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert not undocumented, "These classes have no docstring:\n" + "\n".join(undocumented)
