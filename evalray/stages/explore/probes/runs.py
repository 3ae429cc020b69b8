"""A function's source together with the parts of it that one move ran."""

from collections.abc import Iterable
from dataclasses import dataclass

from tree_sitter import Node

from evalray.interaction.effects import Function
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import text_of

ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")


@dataclass(frozen=True)
class FunctionRun:
    node: Node
    name: str
    spans: Function

    def reached(self, node: Node) -> bool:
        offset = self.spans[0][1] - (self.node.end_byte - node.start_byte) // 2
        around = [did_run for start, end, did_run in self.spans if start <= offset < end]
        return around[-1] if around else True  # outer spans come first


def runs_of(ran: Iterable[Function], code: Code) -> list[FunctionRun]:
    """Empty unless the source of every one of them is known."""
    found = [(function, code.definitions(function)) for function in ran]
    if not all(definitions for _, definitions in found):
        return []
    return [FunctionRun(each.node, each.name, function) for function, definitions in found for each in definitions]


def callee_of(call: Node) -> str:
    return text_of(call.child_by_field_name("function"))


def target_of(assignment: Node) -> str:
    return text_of(assignment.child_by_field_name("left") or assignment.child_by_field_name("argument"))
