"""The places where an app catches errors, and whether an error that it caught was a fault or was meant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from evalray.browser.errors import is_wrong_name
from evalray.browser.executions import Reading
from evalray.browser.journal import CaughtError
from evalray.core.samples import App
from evalray.stages.explore.probes.definitions import FUNCTIONS, descendants, text_of
from evalray.stages.instrument.sources import MAX_PARSED, CompiledInPage, ScriptSource, own_sources, parsing_cost

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_HOOKS = "errorHandler|errorCaptured|onErrorCaptured|componentDidCatch|getDerivedStateFromError|onCaughtError"
_CATCHES = re.compile(rf"catch|finally|\.then\b|{_HOOKS}")
_CLAUSES = ("catch_clause", "finally_clause")
_NAMES_A_HOOK = re.compile(rf"(?:static |[\w$.]*\.)?(?:{_HOOKS})\b")
# What a browser, a host page or another module system may or may not have.
_FEATURE = re.compile(
    r"ReferenceError: (?:(?:webkit|moz|ms|_)\w+|\w+(?:Sensor|Detector|Reader|Context|Recognition|Event|Object)"
    r"|require|module|exports|define|process|global|chrome|browser|Buffer|Android|gtag|ga|fbq|wx) is not defined"
    r"|TypeError: (?:navigator|window|screen|parent|performance|Intl|crypto)\.|\.(?:webkit|moz|ms)[A-Z]"
)
_MAY_BE_ABSENT = re.compile(r"\b(?:navigator|screen|parent|opener|webkit\w*|(?:window|globalThis)\.(?!inner)\w+)\??\.")
# Stopping what may never have started, or touching what may not be there yet.
_BEST_EFFORT = re.compile(
    r"[.'](?:stop|destroy|dispose|disconnect|close|cancel|abort|terminate|remove|release|pause|resume|play|focus|blur"
    r"|select|vibrate|kill|clear|purge|unobserve|typeset|setPointerCapture)\w*(?:'\)| is not)"
)
_READS_DATA = re.compile(r"JSON\.parse|getItem|\.(?:match|exec|json)\(|\beval\(|\bFunction\(|\batob\(")
_READS_INPUT = re.compile(r"\.value\b|pars|input|eval|import|token|compil|valid|expr|formula", re.IGNORECASE)
_PARSES_INPUT = re.compile(r"pars|eval|import|token|compil|expr|formula", re.IGNORECASE)
_LACKS_A_METHOD = re.compile(r"is not a (?:function|constructor)")
_RUNS_TEXT = re.compile(rb"\beval\(|\bFunction\(")
_SEEKS_AN_ELEMENT = re.compile(r"getElementById|querySelector")
_ONLY_LOGS = re.compile(r"console\.|return\b|//|/\*|;$")


@dataclass(frozen=True)
class _Catch:
    """A `catch`, a `finally` that drops the error, or a function that a promise or a framework gives errors to."""

    source: ScriptSource
    node: Node

    @cached_property
    def function_end(self) -> int | None:
        """V8 and the parser agree on it. None at the top level."""
        around = _function_around(self.node)
        return around.end_byte // 2 if around else None

    def ran_in(self, function: Reading) -> bool:
        start, end, _ = function[0]
        if not (end == self.function_end if self.function_end else start == 0 and end >= len(self.source.text)):
            return False
        at = (self.node.child_by_field_name("body") or self.node).start_byte // 2
        return next((ran for first, last, ran in reversed(function) if first <= at < last), False)


class Catches:
    def __init__(self, app: App) -> None:
        self._app = app
        self._trees: list[tuple[ScriptSource, Node]] = []
        self.untraced = False  # whether it has catches in code that a library compiles in the page, as Babel does
        try:
            sources = [source for source in own_sources(app) if _CATCHES.search(source.text)]
        except CompiledInPage:
            sources, page = [], b"".join(app.source.values())
            self.untraced = b"catch" in page and not _RUNS_TEXT.search(page)
        if sum(parsing_cost(source.text) for source in sources) <= MAX_PARSED:
            for source in sources:
                encoded = source.text.encode("utf-16-le", "surrogatepass")
                self._trees.append((source, Parser(_JAVASCRIPT).parse(encoded, encoding="utf16le").root_node))
        self._catches = [_Catch(source, node) for source, root in self._trees for node in _error_takers(root)]

    def that_ran(self, functions: Iterable[Reading]) -> frozenset[_Catch]:
        return frozenset(catch for function in functions for catch in self._catches if catch.ran_in(function))

    def answered(self, functions: Iterable[Reading]) -> bool:
        """Whether a clause ran that does more than log."""
        clauses = (catch.node for catch in self.that_ran(functions) if catch.node.type in _CLAUSES)
        return any(clause.parent and not _is_silent(clause.parent) for clause in clauses)

    def swallowed(self, thrown: Iterable[CaughtError], ran: frozenset[_Catch]) -> list[CaughtError]:
        """The faults that these catches took, of all that was thrown meanwhile.

        A library's own `try` takes errors too: React calls a component with no arguments, to see where it throws.
        """
        statements = {catch.node.parent for catch in ran if catch.node.type in _CLAUSES}
        from_afar = len(statements) < len(ran) or any("await" in text_of(statement) for statement in statements)
        taken = []
        for error in thrown:
            around = next(filter(None, map(_try_around, self._calls(error))), None)
            if around in statements or (from_afar and not around):
                from_afar &= around is not None
                taken.append(error)
        return [error for error in taken if self.is_fault(error, ran)]

    def is_fault(self, error: CaughtError, ran: Iterable[_Catch] = ()) -> bool:
        """Not if the code may expect it: of a missing feature, of something not yet started, or of bad data.

        `ran` has the catches that may have taken the error.
        """
        if _FEATURE.search(error.text):
            return False
        if is_wrong_name(error.text):
            return True
        line = b"".join(self._app.source[error.file].splitlines()[error.line - 1 : error.line]).decode(errors="replace")
        if _BEST_EFFORT.search(error.text) or _MAY_BE_ABSENT.search(line):
            return False
        if "of null" in error.text and _SEEKS_AN_ELEMENT.search(line):
            return True
        calls = list(self._calls(error))
        around = next(filter(None, map(_try_around, calls)), None)
        tries = [around] if around else [catch.node.parent for catch in ran if catch.node.type in _CLAUSES]
        # Only the functions inside the `try` are what it guards.
        inside = calls[: next((at for at, call in enumerate(calls) if _try_around(call)), 1)]
        guarded = [statement.child_by_field_name("body") for statement in tries if statement]
        code = "\n".join([line, *map(text_of, [*guarded, *map(_function_around, inside)])])
        answers = not tries or any(not _is_silent(statement) for statement in tries if statement)
        if _LACKS_A_METHOD.search(error.text):  # a field's value is a string whatever is typed, unless it is parsed
            return not (answers and (_READS_DATA.search(code) or _PARSES_INPUT.search(code)))
        return not (_READS_DATA.search(code) or (answers and _READS_INPUT.search(code)))

    def _calls(self, error: CaughtError) -> Iterator[Node]:
        """Where each function on the stack stood, innermost first."""
        for file, line, column in error.places:
            for source, root in self._trees:
                if source.file == file and not source.handler and 0 <= line - source.line <= root.end_point[0]:
                    # On the line of a <script> tag, V8 counts from the start of the page's line.
                    end = 2 * len(source.text.split("\n")[line - source.line])
                    point = (line - source.line, min(2 * column, end))
                    if node := root.descendant_for_point_range(point, point):
                        yield node


def is_fault_anywhere(text: str) -> bool:
    """By the error's words alone."""
    is_wrong = is_wrong_name(text) or _LACKS_A_METHOD.search(text)
    return bool(is_wrong) and not (_FEATURE.search(text) or _BEST_EFFORT.search(text))


def _error_takers(root: Node) -> list[Node]:
    nodes = list(descendants(root))
    handlers = set(filter(None, map(_rejection_handler, nodes)))
    names = {text_of(handler) for handler in handlers if handler.type == "identifier"}
    return [
        node
        for node in nodes
        if _takes_errors(node) or (node.type in FUNCTIONS and (node in handlers or _name_of(node) in names))
    ]


def _rejection_handler(node: Node) -> Node | None:
    """The second argument of `then`. The page itself reports what a promise's `catch` takes."""
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if not callee or text_of(callee.child_by_field_name("property")) != "then":
        return None
    given = [child for child in node.named_children[-1].named_children if child.type != "comment"]
    return given[1] if len(given) > 1 else None


def _name_of(function: Node) -> str:
    holder = function.parent if function.parent and function.parent.type == "variable_declarator" else function
    return text_of(holder.child_by_field_name("name"))


def _drops_errors(statement: Node) -> bool:
    """A `try` with no `catch` does, if its `finally` jumps away."""
    clause = statement.child_by_field_name("finalizer")
    if not clause or statement.child_by_field_name("handler"):
        return False
    body, function = clause.child_by_field_name("body"), _function_around(clause)
    return any(
        (node.type == "return_statement" and _function_around(node) == function)
        or (node.type in ("break_statement", "continue_statement") and node.parent == body)
        for node in descendants(clause)
    )


def _takes_errors(node: Node) -> bool:
    if node.type == "finally_clause" and node.parent:
        return _drops_errors(node.parent)
    if node.type not in FUNCTIONS:
        return node.type == "catch_clause"
    holder = node if node.type == "method_definition" else node.parent
    if holder and holder.type == "arguments":
        holder = holder.parent
    if not holder or holder.type not in ("method_definition", "pair", "assignment_expression", "call_expression"):
        return False
    return bool(_NAMES_A_HOOK.match(text_of(holder.named_children[0])[-80:]))


def _function_around(node: Node | None) -> Node | None:
    while node and node.type not in FUNCTIONS:
        node = node.parent
    return node


def _try_around(node: Node) -> Node | None:
    """The nearest `try` that takes errors, in the same function."""
    while (parent := node.parent) and node.type not in FUNCTIONS:
        is_tried = parent.type == "try_statement" and node.type == "statement_block"
        if is_tried and (parent.child_by_field_name("handler") or _drops_errors(parent)):
            return parent
        node = parent
    return None


def _is_silent(statement: Node) -> bool:
    """Whether the clause that takes its errors tells the user nothing."""
    handler = statement.child_by_field_name("handler") or statement.child_by_field_name("finalizer")
    body = handler.child_by_field_name("body") if handler else None
    return not body or all(_ONLY_LOGS.match(text_of(child)) for child in body.named_children)
