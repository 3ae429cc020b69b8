"""Whether, by the source, a slider's value goes nowhere but into the page's text."""

import re

from tree_sitter import Node

from evalray.interaction.effects import FaintChange, MoveResult
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import FUNCTIONS, descendants, text_of
from evalray.stages.explore.probes.runs import ASSIGNMENTS, FunctionRun, callee_of, runs_of, target_of

_TEXT = re.compile(r".*\.(textContent|inner(Text|HTML)|value)", re.S)
_READS_THE_TEXT = re.compile(r"\.(textContent|inner(Text|HTML))\b(?!\s*(\+?=[^=]|\+\+|--))|\.text\(\)")
_FINDS_ANY_FIELD = re.compile(r"FormData|\.elements\b|ByTagName|(querySelector(All)?|\$)\([^)]*(input|range|\[)")
_FORMATS = re.compile(r"parse(Int|Float)|Number|String|Math\.round|console\.\w+|.*\.to(Fixed|LocaleString)", re.S)
_PASSES_ON = (
    "arguments",
    "binary_expression",
    "member_expression",
    "parenthesized_expression",
    "template_string",
    "template_substitution",
    "unary_expression",
)
_WIRING = re.compile(r"addEventListener|on(input|change)|min|max|step|style|disabled")
_NAMES = ("identifier", "shorthand_property_identifier")


def only_shown(attempt: MoveResult, slider: FaintChange, code: Code) -> bool:
    runs = runs_of(attempt.ran, code)
    found_otherwise = _FINDS_ANY_FIELD.search(code.text) or any(name in code.text for name in slider.names)
    if not runs or code.is_built or not code.is_parsed or found_otherwise or _READS_THE_TEXT.search(code.text):
        return False
    named = [node for node in code.nodes() if _names(node, slider.id)]
    if not named and not any(run.node.type == "program" for run in runs):
        return False  # the code makes up its id
    implied = [
        node
        for run in runs
        for node in descendants(run.node)
        if re.fullmatch(r"this|\w+\.(currentT|t)arget", text_of(node))
    ]
    flow = _Flow(code, runs)
    return all(flow.ends_in_text(node) for node in (*named, *implied)) and flow.shown


def _names(node: Node, element_id: str) -> bool:
    return node.type in ("string", *_NAMES) and text_of(node).strip("\"'#") == element_id != ""


class _Flow:
    """Follows the slider and its value through expressions and variables. An outer one is known by its name."""

    def __init__(self, code: Code, handlers: list[FunctionRun]) -> None:
        self._code = code
        self._handlers = handlers
        self._followed: set[tuple[str, Node | None]] = set()
        self.shown = False

    def ends_in_text(self, node: Node) -> bool:
        parent = node.parent
        if parent is None or parent.type == "expression_statement":
            return True
        if parent.type == "variable_declarator":
            name = parent.child_by_field_name("name")
            declaration = parent.parent
            block = declaration.parent if declaration and declaration.type == "lexical_declaration" else None
            scope = block if block and block.type == "statement_block" else None
            return name == node or _is_first_value(parent) or self._variable_ends_in_text(text_of(name), scope)
        if parent.type in ASSIGNMENTS:
            return parent.child_by_field_name("right") != node or self._lands_in_text(parent)
        if parent.type == "member_expression" and _WIRING.fullmatch(text_of(parent.child_by_field_name("property"))):
            return True
        if parent.type == "call_expression":
            callee = callee_of(parent)
            finds = node.type == "arguments" and [each.type for each in node.named_children] == ["string"]
            finds &= bool(re.search(r"(getElementById|querySelector|\$|[bB]yId|^(q|qs|el|get|getEl\w*))$", callee))
            return bool(finds or _FORMATS.fullmatch(callee)) and self.ends_in_text(parent)
        return parent.type in _PASSES_ON and self.ends_in_text(parent)

    def _lands_in_text(self, assignment: Node) -> bool:
        target = target_of(assignment)
        if target.isidentifier():
            return self._variable_ends_in_text(target)
        in_handler = any(assignment in descendants(run.node) and run.reached(assignment) for run in self._handlers)
        if in_handler and ".style." in target:
            return True  # no style was seen to change, so the browser refused the value, as one with no unit
        self.shown |= in_handler
        return bool(_TEXT.fullmatch(target)) and (in_handler or _at_load(assignment))

    def _variable_ends_in_text(self, name: str, scope: Node | None = None) -> bool:
        if (name, scope) in self._followed:
            return True
        self._followed.add((name, scope))
        nodes = descendants(scope) if scope else self._code.nodes()
        uses = (node for node in nodes if node.type in _NAMES and text_of(node) == name)
        return name.isidentifier() and all(map(self.ends_in_text, uses))


def _is_first_value(declarator: Node) -> bool:
    """A copy that is taken once, as the page loads, never hears of the slider again."""
    return _at_load(declarator) and ".value" in text_of(declarator)


def _at_load(node: Node | None) -> bool:
    while node and node.type not in FUNCTIONS:
        node = node.parent
    return node is None
