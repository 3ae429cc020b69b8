"""The code that ran and had a bearing on the page: its kinds of operation, and the words in it.

An operation is known by its form, without the app's own names. So renaming changes none, and a handler that is
copied fifty times counts once.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import tree_sitter_javascript
from numpy.typing import NDArray
from tree_sitter import Language, Node, Parser

ScriptRun = tuple[str, NDArray[np.bool_] | None]  # a text, and which of its positions ran; None to read it as written
Form = tuple[str, ...]

ONE_LINER = 6  # kinds of operation in a counter or a toggle
_NAME = re.compile(r"[\w$]+")
_PURE = re.compile(
    r"(console|Math|JSON|Number|Object|Array)\.\w+|parse(Int|Float)|Number|String|Boolean|.*\.(map|filter|reduce|find|"
    r"forEach|some|every|slice|join|split|concat|includes|indexOf|trim|toFixed|getElementById|querySelector(All)?)",
    re.DOTALL,
)
_LOOKUP = re.compile(r"[\w$\s=>()]*(document\.(getElementById|querySelector(All)?)|\$\$?)\([^()]*\)")
_WRAPPER = re.compile(
    r"\(\s*(async\s*)?(function\b|\(\s*\)\s*=>)|[\w.]*(addEventListener\(.(DOMContentLoaded|load)|onload)\b"
)
_DECLARES = {"variable_declarator", "function_declaration", "generator_function_declaration", "class_declaration"}
_WRITES = {"assignment_expression", "augmented_assignment_expression", "update_expression"}
_CALLS = {"call_expression": "function", "new_expression": "constructor"}
_STEERS = {f"{name}_statement" for name in ("if", "for", "for_in", "while", "do", "switch")} | {"ternary_expression"}
_OPERATIONS = {*_WRITES, *_CALLS, *_STEERS, "binary_expression", "unary_expression", "subscript_expression"}
_MARKUP = {"jsx_opening_element", "jsx_self_closing_element"}
_VARIABLES = {"identifier", "shorthand_property_identifier"}
_WORDED = {*_VARIABLES, "property_identifier", "string_fragment", "jsx_text"}
_REACHES = {"member_expression", "subscript_expression"}
_MATH = re.compile(
    r"abs|ceil|floor|f?round|trunc|sign|min|max|pow|sqrt|cbrt|hypot|exp|log\w*|imul|clz32|a?(sin|cos|tan)[h2]?|random|"
    r"parseInt|parseFloat|Number"
)
_DRAWS = {"getContext", "WebGLRenderer", "createCanvas", "Canvas", "Phaser", "PIXI", "Matter", "Chart", "BABYLON"}
_LITERALS = {"number", "string", "true", "false", "null", "undefined"}


@dataclass(frozen=True)
class Mechanism:
    """Statements that work together, through the functions and the data that they share."""

    operations: frozenset[Form]
    statements: dict[frozenset[Form], list[str]]  # the names and strings in them, by their operations

    @property
    def is_one_liner(self) -> bool:
        return len(self.operations) <= ONE_LINER


@dataclass(frozen=True)
class LiveCode:
    mechanisms: tuple[Mechanism, ...]
    calls: frozenset[str]  # the names that it uses and does not declare, such as `localStorage`
    keys: frozenset[str]  # of the objects that it writes out

    @property
    def draws(self) -> bool:
        return not self.calls.isdisjoint(_DRAWS)


@dataclass(eq=False)
class _Statement:
    """Without the statements inside it."""

    outer: "_Statement | None"
    defines: str | None = None
    is_result: bool = False  # of a function
    has_effect: bool = False
    joins: bool = True  # False for a name for an element, and for a wrapper around the whole script
    reads: set[str] = field(default_factory=set)
    callees: set[str] = field(default_factory=set)
    operations: list[Node] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)


def read_live_code(scripts: Sequence[ScriptRun]) -> LiveCode:
    mentions = Counter(name for text, _ in scripts for name in _NAME.findall(text))
    statements = [statement for script in scripts for statement in _statements(script, mentions)]
    own = {statement.defines for statement in statements if statement.defines}
    live = _live(statements, own)
    calls = frozenset(text for statement in live for text in statement.texts) - own
    keys = frozenset(key for statement in live for key in statement.keys)
    return LiveCode(tuple(_mechanism(group, own) for group in _connected(live)), calls, keys)


def is_arithmetic(form: Form) -> bool:
    """Whether it only works on plain values: it touches no list, no record and nothing on the page."""
    if form[0] == "call":
        return not form[1] or bool(_MATH.fullmatch(form[1]))
    return form[0] not in ("markup", "subscript_expression") and not _REACHES.intersection(form[2:])


def _mechanism(statements: Iterable[_Statement], own: set[str]) -> Mechanism:
    by_form: dict[frozenset[Form], list[str]] = defaultdict(list)
    for statement in statements:
        by_form[frozenset(_form(node, own) for node in statement.operations)] += statement.texts
    return Mechanism(frozenset[Form]().union(*by_form), by_form)


def _connected(statements: Sequence[_Statement]) -> Iterator[list[_Statement]]:
    shared = {statement.defines for statement in statements if statement.defines and statement.joins}
    ties: dict[_Statement | str, list[_Statement | str]] = defaultdict(list)
    for statement in statements:
        others: list[_Statement | str] = [
            name for name in (statement.defines or "", *statement.reads) if name in shared
        ]
        if statement.outer and statement.outer.joins:
            others.append(statement.outer)
        for other in others:
            ties[statement].append(other)
            ties[other].append(statement)
    order = {statement: at for at, statement in enumerate(statements)}
    seen: set[_Statement | str] = set()
    for first in statements:
        group, waiting = [], list[_Statement | str]([first])
        while waiting:
            if (member := waiting.pop()) not in seen:
                seen.add(member)
                waiting += ties[member]
                group += [member] if isinstance(member, _Statement) else []
        if group:
            yield sorted(group, key=order.__getitem__)


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def _text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-16-le", "replace") if node else ""


def _statements(script: ScriptRun, mentions: Counter[str]) -> Iterator[_Statement]:
    text, ran = script
    source = text.encode("utf-16-le", "surrogatepass")
    root = Parser(_language()).parse(source, encoding="utf16le").root_node
    yield (top := _Statement(None, joins=False))
    waiting = [(node, root, top) for node in reversed(root.named_children)]
    while waiting:
        node, parent, statement = waiting.pop()
        declared = _text(node.child_by_field_name("name")) if node.type in {*_DECLARES, "method_definition"} else ""
        unused = ran is None and declared != "constructor" and mentions[declared] == 1
        if unused or (ran is not None and not ran[min(node.start_byte // 2, len(ran) - 1)]):
            continue
        is_body = parent.type == "arrow_function" and node == parent.child_by_field_name("body")
        is_result = node.type == "return_statement" or (is_body and node.type != "statement_block")
        if declared or is_result or node.type.endswith("_statement"):
            start = source[node.start_byte : min(node.end_byte, node.start_byte + 400)].decode("utf-16-le", "replace")
            alone = _LOOKUP.fullmatch(start) if declared else _WRAPPER.match(start)
            yield (statement := _Statement(statement, declared or None, is_result, joins=not alone))
        _note(statement, node, parent)
        waiting += [(child, node, statement) for child in reversed(node.named_children)]


def _target(node: Node) -> Node | None:
    return node.child_by_field_name("left") or node.child_by_field_name("argument")


def _note(statement: _Statement, node: Node, parent: Node) -> None:
    if node.type in _OPERATIONS or node.type in _MARKUP:
        statement.operations.append(node)
    if node.type in _WRITES and (target := _target(node)):
        if target.type == "identifier" and not _text(target).startswith("on"):
            statement.defines = statement.defines or _text(target)
        else:
            statement.has_effect = True
    elif node.type in _CALLS:
        callee = _text(node.child_by_field_name(_CALLS[node.type]))
        if not _PURE.fullmatch(callee):
            statement.callees.add(callee)
    elif node.type in _MARKUP:
        statement.has_effect = True
    elif node.type in _WORDED and not _only_names(node, parent):
        statement.texts.append(_text(node))
        if node.type != "string_fragment":
            statement.reads.add(_text(node))
    elif node.type == "pair":
        statement.keys.add(_text(node.child_by_field_name("key")).strip("\"'"))
    elif node.type == "object_pattern":
        statement.defines = None
        statement.has_effect = True


def _only_names(node: Node, parent: Node) -> bool:
    """A name counts where it is used, and not where it is given."""
    given = parent.child_by_field_name("name") or parent.child_by_field_name("key")
    return node == given or parent.type == "formal_parameters"


def _live(statements: Sequence[_Statement], own: set[str]) -> list[_Statement]:
    """Those with an effect outside the script, those that lead to one, and those whose values they use."""
    definitions, callers, results = defaultdict(list), defaultdict(list), defaultdict(list)
    for statement in statements:
        definitions[statement.defines].append(statement)
        for callee in statement.callees:
            callers[callee].append(statement)
        if statement.is_result:
            holder = statement.outer
            while holder and holder.outer and not holder.defines and not holder.callees and _steers(holder):
                holder = holder.outer
            results[holder].append(statement)
    live: set[_Statement] = set()
    waiting = [statement for statement in statements if statement.has_effect or statement.callees - own]
    while waiting:
        if (statement := waiting.pop()) not in live:
            live.add(statement)
            waiting += [*filter(None, [statement.outer]), *results[statement]]
            waiting += callers.pop(statement.defines or "", [])
            waiting += (definition for name in statement.reads for definition in definitions.pop(name, []))
    return [statement for statement in statements if statement in live]


def _steers(statement: _Statement) -> bool:
    return bool(statement.operations) and statement.operations[0].type in _STEERS


def _form(node: Node, own: set[str]) -> Form:
    if node.type in _MARKUP:
        tag = _text(node.child_by_field_name("name"))
        return "markup", tag if tag.islower() else ""
    if node.type in _CALLS:
        callee = node.child_by_field_name(_CALLS[node.type])
        name = _text(callee.child_by_field_name("property") or callee)[:60] if callee else ""
        return "call", name if name not in own and name.isidentifier() else ""
    operands = (child.type for child in node.named_children[:2] if child.type != "comment")
    kinds = ("literal" if kind in _LITERALS else kind for kind in operands)
    return node.type, _text(node.child_by_field_name("operator")), *kinds
