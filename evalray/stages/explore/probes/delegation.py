"""Whether a handler that listens for many controls has no branch for the one that was clicked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from evalray.interaction.effects import Function
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import descendants, text_of
from evalray.stages.explore.probes.runs import FunctionRun, callee_of, runs_of

_LOOKS_UP = re.compile(r".*\.(closest|matches|contains|includes|(get|has)Attribute|find(Index)?|indexOf)", re.S)
_OF_A_STATE = re.compile(
    r"active|select|abled|open|done|check|edit(ing|ed)|flip|match(ed)?\b|lock|state|status|current"
)
_STRINGS = re.compile(r"""(["'`]).*?\1""")
_CHAINS = re.compile(r"(?<![\w$.])[a-zA-Z_$][\w$]*")
_MOVES_NOWHERE = re.compile(r"\{?\s*return( false)?;?\s*\}?")


def passes_over(ran: Sequence[Function], code: Code) -> bool:
    """The branches that were not taken ask only which element was clicked, so no state could lead into them."""
    runs = runs_of(ran, code)
    dispatches = [_Dispatch(run, code) for run in runs if re.search(r"\btarget\b", text_of(run.node))]
    if not all(each.falls_through() for each in dispatches) or not any(each.skipped for each in dispatches):
        return False
    others = [run.spans for run in runs if all(run is not each.run for each in dispatches)]
    return any(each.refreshes for each in dispatches) or code.inert(others)


@dataclass
class _Dispatch:
    run: FunctionRun
    code: Code
    skipped: bool = False  # whether a branch was for some other control
    refreshes: bool = False  # whether it ends, for any control, with calls such as save() and render()
    _returned: bool = False

    def falls_through(self) -> bool:
        body = self.run.node.child_by_field_name("body")
        return body is not None and self._passes(body, outermost=True)

    def _passes(self, node: Node, *, outermost: bool = False) -> bool:
        if self._returned or node.type == "comment":
            return True
        if node.type in ("statement_block", "else_clause"):
            return all(self._passes(each, outermost=outermost) for each in node.named_children)
        if node.type == "if_statement":
            return self._passes_branch(node)
        if node.type == "switch_statement":
            return self._passes_switch(node)
        if outermost and self.skipped and re.fullmatch(r"[\w$.]+\(\);?", text_of(node)):
            self.refreshes = True
            return True
        return self._only_reads(node)

    def _passes_branch(self, node: Node) -> bool:
        test, then, otherwise = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
        if not (test and then and self._only_reads(test)):
            return False
        leaves, taken = _MOVES_NOWHERE.fullmatch(text_of(then)), self.run.reached(then)
        if leaves and not taken:
            return otherwise is None or self._passes(otherwise)
        if not self._asks_which(test):
            return False
        if leaves:
            self.skipped = self._returned = True
            return True
        self.skipped |= not taken
        chosen = then if taken else otherwise
        return chosen is None or self._passes(chosen)

    def _passes_switch(self, node: Node) -> bool:
        value, body = node.child_by_field_name("value"), node.child_by_field_name("body")
        if not (value and body and self._asks_which(value)):
            return False
        taken = [each for case in body.named_children for each in case.children_by_field_name("body")]
        self.skipped = True
        return all(each.type == "break_statement" or not self.run.reached(each) for each in taken)

    def _only_reads(self, node: Node) -> bool:
        return not any(
            self.code.matters(each) and not (each.type == "call_expression" and _LOOKS_UP.fullmatch(callee_of(each)))
            for each in descendants(node)
        )

    def _asks_which(self, test: Node) -> bool:
        """Whether it depends on nothing but what the clicked element is, which its state does not change."""
        known = {"e", "ev", "evt", "event", "target", "null", "undefined"}
        text = text_of(test)
        for each in descendants(self.run.node):
            value = text_of(each.child_by_field_name("value")) if each.type == "variable_declarator" else ""
            if value and _roots(value) <= known:
                names = _roots(text_of(each.child_by_field_name("name")))
                known |= names
                text += value if names & _roots(text) else ""
        words = re.findall(r"[\w-]+", " ".join(each[0] for each in _STRINGS.finditer(text)))
        toggled = any(re.search(rf"(toggle|remove)\(\s*[\"']{word}[\"']", self.code.text) for word in words)
        return _roots(text) <= known and not toggled and not _OF_A_STATE.search(text.replace("querySelector", ""))


def _roots(expression: str) -> set[str]:
    """The variables that it reads."""
    return set(_CHAINS.findall(_STRINGS.sub("", expression)))
