"""A domain or problem file, split into its sections."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass

from hwm.errors import did_you_mean
from hwm.files.text import read_text
from hwm.symbolic.parsing import extra_parenthesis, parse_definitions
from hwm.symbolic.syntax import Node
from hwm.symbolic.unsupported import refuse_dialect
from hwm.symbolic.vocabulary import name_of

_KEYWORDS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}


@dataclass(frozen=True)
class Definition:
    """One `(define ...)`. Its sections may come in any order, and any of them more than once."""

    name: str
    node: Node
    sections: Mapping[str, list[Node]]

    def items(self, keyword: str) -> list[Node]:
        """Return the contents of all sections with this keyword."""
        return [item for section in self.sections[keyword] for item in section.tail]


def read_definition(path: str | os.PathLike[str], kind: str, warnings: list[str]) -> Definition:
    """Return the file's "domain" or "problem". The file may hold the other one as well."""
    return parse_definition(read_text(path, kind), os.fspath(path), kind, warnings)


def parse_definition(text: str, file: str, kind: str, warnings: list[str]) -> Definition:
    nodes = parse_definitions(text, file, warnings)
    for node in nodes:
        node.items = [item for item in node.items if not _constrains_nothing(item)]
        refuse_dialect(node)
        if not node.tail or node.tail[0].head not in _KEYWORDS or not node.tail[0].tail:
            raise node.error(
                f"expected ({kind} NAME) after 'define': {node}", f"Begin with (define ({kind} NAME)."
            )
    wanted = [node for node in nodes if node.tail[0].head == kind]
    if not wanted:
        header = nodes[0].tail[0]
        raise header.error(
            f"expected a {kind}, but this file defines a {header.head}: {header}",
            "The domain file comes first, then the problem file. Are they swapped?",
        )
    if len(wanted) > 1:
        raise wanted[1].error(f"this file defines a second {kind}", f"Keep one {kind} in a file.")
    node = wanted[0]
    name = " ".join(name_of(word, f"a {kind}") for word in node.tail[0].tail)
    return Definition(name, node, _sections(node, kind))


def _constrains_nothing(section: Node) -> bool:
    return section.head == ":constraints" and all(map(_is_empty, section.tail))


def _is_empty(formula: Node) -> bool:
    return formula.text == "()" or (formula.head == "and" and all(map(_is_empty, formula.tail)))


def _sections(definition: Node, kind: str) -> dict[str, list[Node]]:
    sections: dict[str, list[Node]] = {keyword: [] for keyword in _KEYWORDS[kind]}
    for node in definition.tail[1:]:
        if node.head in sections:
            sections[node.head].append(node)
        elif node.word in sections:
            raise node.error(f"a '(' is missing before {node}", f"Write it as ({node} ...).")
        elif node.word in (":parameters", ":precondition", ":effect"):
            raise extra_parenthesis(definition, node)
        elif (keyword := node.head or node.word).startswith(":") or f":{keyword}" in sections:
            other = "problem" if kind == "domain" else "domain"
            hint = f"It belongs in the {other} file." if keyword in _KEYWORDS[other] else None
            raise node.error(
                f"'{keyword[:40]}' is not a section of a {kind}", hint or did_you_mean(keyword, sections)
            )
        else:
            raise node.error(
                f"'{node}' stands outside every section",
                "The section before it may be closed too early. A comment begins with ';'.",
            )
    return sections
