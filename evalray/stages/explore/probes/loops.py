"""Animation loops that should be running and are not."""

import re
from collections.abc import Iterable

from evalray.core.traces import Finding
from evalray.stages.explore.probes.code import Code, Definition, descendants, text_of
from evalray.stages.explore.probes.effects import Function

_LOOP_NAME = re.compile(r"animate|animation|\w*[lL]oop|tick|frame", re.I)
_SCHEDULES = re.compile(r"requestAnimationFrame|setTimeout|setInterval|setAnimationLoop")
_DRAWS = re.compile(r"clearRect|fillRect|\.render\(|draw|render|\.style\.", re.I)
# A loop that asks how far it has come is a transition, and is meant to end.
_FINITE = re.compile(r"progress|duration|elapsed|target|length|<=? ?1\b|>=? ?1\b|\bend|total|done|complete", re.I)


def _conditions(loop: Definition) -> str:
    """All that decides whether the function asks for another frame."""
    conditions = []
    for node in descendants(loop.node):
        if node.type in ("if_statement", "ternary_expression") and re.search(
            r"return\b|requestAnimationFrame", text_of(node)
        ):
            conditions.append(text_of(node.child_by_field_name("condition")))
        elif node.type == "binary_expression" and "requestAnimationFrame" in text_of(node.child_by_field_name("right")):
            conditions.append(text_of(node.child_by_field_name("left")))
    return " ".join(conditions)


def _why_stopped(loop: Definition, code: Code, *, ran_at_load: bool) -> str | None:
    name, body = loop.name, text_of(loop.node)
    if not name:
        return None
    asks_for_itself = re.search(rf"requestAnimationFrame\([^;]{{0,40}}\b{re.escape(name)}\b", body)
    if asks_for_itself:
        conditions = _conditions(loop)
        if not conditions and "cancelAnimationFrame" not in code.text:
            return f"the loop {name}() ran and then stopped"
        counts = re.search(r"\+\+|[<>]=? ?\d", conditions) and not _FINITE.search(conditions)
        return (
            f"the loop {name}() stops by itself, and nothing starts it again"
            if counts and _DRAWS.search(body)
            else None
        )
    scheduled = re.search(rf"requestAnimationFrame\(\s*{re.escape(name)}\s*\)", code.text)
    repeated = re.search(rf"set(Interval|Timeout)\([^;]{{0,60}}\b{re.escape(name)}\b", code.text)
    if _LOOP_NAME.fullmatch(name) and (ran_at_load or scheduled) and _DRAWS.search(body):
        return None if repeated or _SCHEDULES.search(body) else f"{name}() draws one frame and never asks for another"
    return None


def stopped_loop(code: Code, at_load: Iterable[Function], ever: Iterable[Function]) -> Finding | None:
    """For an app in which no loop was ever seen running."""
    early = {function[0][1] for function in at_load}
    for function in ever:
        for loop in code.definitions(function):
            if reason := _why_stopped(loop, code, ran_at_load=function[0][1] in early):
                return Finding(kind="frozen", step=0, detail=reason, file=loop.source.file, line=loop.line)
    return None
