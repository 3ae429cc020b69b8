"""Logic bugs to plant: small edits to the lines of an app's own functions that were seen to run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from evalray.core.keys import content_key
from evalray.core.samples import App
from evalray.stages.explore.probes.definitions import FUNCTIONS, descendants
from evalray.stages.instrument.sources import MAX_PARSED, CompiledInPage, sources_in

_GRAMMARS = {
    ".jsx": tree_sitter_javascript.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".tsx": tree_sitter_typescript.language_tsx,
}
_FLIPPED = {"===": "!==", "!==": "===", "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_CHANGES = ("assignment_expression", "augmented_assignment_expression", "update_expression", "call_expression")
_TAKES_AN_INDEX = (b".splice", b".slice", b".at")

Edit = tuple[Node, bytes]  # what is replaced, and with what


@dataclass(frozen=True)
class Mutation:
    name: str
    file: str
    line: int
    old: str
    new: str
    app: App


def _flip_comparison(node: Node) -> Edit | None:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    if not operator or operator.type not in _FLIPPED or (node.parent and node.parent.type == "for_statement"):
        return None  # a loop's condition, flipped, only hangs the page or empties it
    left, right = (_text(node.child_by_field_name(side)) for side in ("left", "right"))
    return node, b" ".join((left, _FLIPPED[operator.type].encode(), right))


def _drop_statement(node: Node) -> Edit | None:
    changes = node.type == "expression_statement" and node.named_children[0].type in _CHANGES
    return (node, b";") if changes and not any(inner.type in FUNCTIONS for inner in descendants(node)) else None


def _shift_index(node: Node) -> Edit | None:
    index = node.child_by_field_name("index") if node.type == "subscript_expression" else None
    if node.type == "call_expression" and _text(node.child_by_field_name("function")).endswith(_TAKES_AN_INDEX):
        index = next(iter((node.child_by_field_name("arguments") or node).named_children), None)
    # Any other name may be that of a key, and not of a number.
    counts = index and (index.type == "number" or len(_text(index)) == 1 or b"ind" in _text(index).lower())
    return (index, _text(index) + b" + 1") if index and counts else None


OPERATORS: dict[str, Callable[[Node], Edit | None]] = {
    "flipped comparison": _flip_comparison,
    "dropped statement": _drop_statement,
    "index off by one": _shift_index,
}


def mutations(app: App, lines_not_run: Mapping[str, Collection[int]]) -> Iterator[Mutation]:
    """One of each sort that has a place, in the files whose coverage is given. The same app gets the same ones."""
    places = [
        (path, start, node)
        for path in sorted(lines_not_run.keys() & app.files.keys())
        for start, node in _nodes(path, app.files[path])
    ]
    for name, operator in OPERATORS.items():
        edits = ((path, start, edit) for path, start, node in places if (edit := operator(node)))
        for path, start, (node, new) in sorted(edits, key=lambda at: content_key(at[0], at[1], at[2][0].start_byte)):
            head, tail = app.files[path][: start + node.start_byte], app.files[path][start + node.end_byte :]
            if (line := head.count(b"\n") + 1) not in lines_not_run[path]:
                planted = app.model_copy(update={"files": app.files | {path: head + new + tail}})
                old_text, new_text = _text(node).decode(errors="replace"), new.decode(errors="replace")
                yield Mutation(name, path, line, old_text, new_text, planted)
                break


def _text(node: Node | None) -> bytes:
    return (node and node.text) or b""


def _nodes(path: str, body: bytes) -> Iterator[tuple[int, Node]]:
    """All within functions, each with the place of its script in the file."""
    ending = path[path.rfind(".") :]
    parser = Parser(Language(_GRAMMARS.get(ending, tree_sitter_javascript.language)()))
    for script in [body] if ending in _GRAMMARS else _scripts(path, body):
        if (start := body.find(script)) >= 0 and len(script) <= MAX_PARSED:
            end = 0
            for node in descendants(parser.parse(script).root_node):
                if node.start_byte < end:
                    yield start, node
                elif node.type in FUNCTIONS:
                    end = node.end_byte


def _scripts(path: str, body: bytes) -> list[bytes]:
    with suppress(CompiledInPage):
        texts = [source.text.encode() for source in sources_in(path, body) if not source.handler]
        return [text if text in body else text.replace(b"\n", b"\r\n") for text in texts]
    return []
