"""Finds the source of the functions that V8 says have run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from evalray.stages.instrument.sources import MAX_PARSED, ScriptSource, parsing_cost

FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_JAVASCRIPT = Language(tree_sitter_javascript.language())
_MAX_FUNCTION = 20_000  # characters, for one that is parsed by itself
_ASSIGNED = re.compile(r"(?:const|let|var) [\w$]+ ?= ?$")


def text_of(node: Node | None) -> str:
    return node.text.decode("utf-16-le", "replace") if node and node.text else ""


def descendants(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def _encoded(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _parsed(encoded: bytes) -> Node:
    return Parser(_JAVASCRIPT).parse(encoded, encoding="utf16le").root_node


@dataclass(frozen=True)
class Definition:
    node: Node
    source: ScriptSource
    start: int | None = None  # its offset in the source, if it was parsed by itself

    @property
    def name(self) -> str:
        named = self.node.child_by_field_name("name") or (
            self.node.parent and self.node.parent.child_by_field_name("name")
        )
        return text_of(named)

    @property
    def line(self) -> int:
        below = self.node.start_point[0] if self.start is None else self.source.text.count("\n", 0, self.start)
        return self.source.line + below


class Definitions:
    """Sources are parsed whole, smallest first, up to a limit. In the rest, only a function that is asked for is."""

    def __init__(self, sources: Sequence[ScriptSource]) -> None:
        self.by_end: dict[int, list[Definition]] = {}  # V8 and the parser agree on where a function ends
        self.unparsed: list[tuple[ScriptSource, bytes]] = []
        budget = MAX_PARSED
        for source in sorted(sources, key=lambda each: len(each.text)):
            if (budget := budget - parsing_cost(source.text)) >= 0:
                self._add(source)
            else:
                self.unparsed.append((source, _encoded(source.text)))
        self.names = {each.name for some in self.by_end.values() for each in some} - {""}
        self._alone = lru_cache(maxsize=64)(self._parse_alone)

    def at(self, start: int, end: int) -> list[Definition]:
        return self.by_end.get(end) or (self._alone(start, end) if self.unparsed else [])

    def _add(self, source: ScriptSource) -> None:
        root = _parsed(encoded := _encoded(source.text))
        if source.handler:
            self.by_end.setdefault(len(encoded) // 2, []).append(Definition(root, source))
        for node in descendants(root):
            if node.type in FUNCTIONS:
                self.by_end.setdefault(node.end_byte // 2, []).append(Definition(node, source))

    def _parse_alone(self, start: int, end: int) -> list[Definition]:
        found = []
        for source, encoded in self.unparsed:
            if end - start > _MAX_FUNCTION or 2 * end > len(encoded):
                continue
            assigned = _ASSIGNED.search(encoded[2 * max(0, start - 80) : 2 * start].decode("utf-16-le", "replace"))
            for before, after in ((assigned[0] if assigned else "_=", ""), ("_={", "}")):  # a function, or a method
                head = _encoded(before) + encoded[2 * start : 2 * end]
                root = _parsed(head + _encoded(after))
                whole = (each for each in descendants(root) if each.type in FUNCTIONS and each.end_byte == len(head))
                if not root.has_error and (node := next(whole, None)):
                    found.append(Definition(node, source, start))
                    break
        self.names |= {each.name for each in found} - {""}
        return found
