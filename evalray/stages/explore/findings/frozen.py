"""An animation loop that should be running is not. The explorer reports a page that hung."""

import re
from collections.abc import Sequence

from evalray.core.findings import Finding, FindingKind
from evalray.interaction.moves import Move
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import FUNCTIONS, Definition, descendants, text_of
from evalray.stages.explore.probes.walk import WalkRecord

FROZEN = FindingKind(
    name="frozen",
    explanation=(
        "An error ended the animation loop; or a loop draws once or stops by itself, and no loop is ever seen "
        "running; or the page hung"
    ),
    hint="Have the loop ask for its next frame, and fix any error or endless loop that ends it",
    cost=0.5,
    breaks=("code", "motion"),
    shows_moves=True,
    element_is="target",
    hint_in_prompt=False,
    rank=20,
)

_LOOP_NAME = re.compile(r"animate|animation|\w*loop", re.I)
_FRAME_NAME = re.compile(r"tick|frame|draw|render|update|step", re.I)
_STARTS = re.compile(r"start|play|开始", re.I)
_SCHEDULES = re.compile(r"requestAnimationFrame|setTimeout|setInterval|setAnimationLoop")
_DRAWS = re.compile(r"clearRect|fillRect|\.render\(|draw|render|\.style\.", re.I)
_REWRITES = re.compile(r"innerHTML|setAttribute")  # as an SVG is drawn, but much else too
# A loop that asks how far it has come is a transition, and is meant to end.
_FINITE = re.compile(r"progress|duration|elapsed|target|length|<=? ?1\b|>=? ?1\b|\bend|total|done|complete", re.I)


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    if walk.seen.loop_deaths:
        return [FROZEN.finding(walk.seen.loop_deaths[0], "an error ended the animation loop")]
    if any(survey.looping for survey in walk.seen.surveys):
        return []
    return _stopped_loop(walk.code, walk.seen, walk.first_step)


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


def _moves_on(function: Definition) -> bool:
    """Whether it clears the picture and steps a variable that outlives the call, as only a frame would."""
    body = function.node.child_by_field_name("body")
    statements = [text_of(child) for child in body.named_children] if body else []
    stepped = [found[1] for statement in statements if (found := re.match(r"([\w$]+)[\w$.]* ?([-+]=|\+\+)", statement))]
    outer = [name for name in stepped if not re.search(rf"(let|var|const) [^;]*\b{re.escape(name)} ?=", text_of(body))]
    return bool(outer) and "clearRect" in text_of(body)


def _counts_afresh(loop: Definition, code: Code) -> bool:
    """Whether what ends the loop is set again somewhere, or belongs to the function that starts it."""
    outer = loop.node.parent
    while outer and outer.type not in FUNCTIONS:
        outer = outer.parent
    settings = [rf"(?<![\w$]){re.escape(name)}\s*=(?!=)" for name in re.findall(r"[A-Za-z_$][\w$]*", _conditions(loop))]
    return any(re.search(setting, text_of(outer)) or len(re.findall(setting, code.text)) > 1 for setting in settings)


def _gave_up(loop: Definition, code: Code, callers: Sequence[Move]) -> str | None:
    """For a function that asks for its own next frame."""
    conditions = _conditions(loop)
    if not conditions and "cancelAnimationFrame" not in code.text:
        return f"the loop {loop.name}() ran and then stopped"
    counts = re.search(r"\+\+|[<>]=? ?\d", conditions) and not _FINITE.search(conditions)
    replayed = any(move.kind != "wait" for move in callers) and _counts_afresh(loop, code)
    stops = counts and _DRAWS.search(text_of(loop.node)) and not replayed
    return f"the loop {loop.name}() stops by itself, and nothing starts it again" if stops else None


def _never_asked(loop: Definition, code: Code, *, at_load: bool, callers: Sequence[Move]) -> str | None:
    """For a function that does not. One that an input calls again may be meant to draw a single frame."""
    name, body = re.escape(loop.name), text_of(loop.node)
    if loop.name in code.called_for_interval:
        return f"setInterval is given the result of {loop.name}(), so it runs only once"
    draws = _DRAWS.search(body) or (loop.name.lower().endswith("loop") and _REWRITES.search(body))
    if _SCHEDULES.search(body) or not draws:
        return None
    if not (_LOOP_NAME.fullmatch(loop.name) or _FRAME_NAME.fullmatch(loop.name) or (at_load and _moves_on(loop))):
        return None  # before the searches below, which read all of the app's code
    if re.search(rf"set(Interval|Timeout)\([^;]{{0,60}}\b{name}\b", code.text):
        return None
    scheduled = re.search(rf"requestAnimationFrame\(\s*{name}\s*\)", code.text)
    if _LOOP_NAME.fullmatch(loop.name):
        meant = bool(at_load or scheduled) and not any(move.is_field or move.kind == "key" for move in callers)
    else:
        redrawn = any(not (move.late or _STARTS.search(move.control.name if move.control else "")) for move in callers)
        framed = (scheduled and _FRAME_NAME.fullmatch(loop.name)) or (at_load and _moves_on(loop))
        meant = bool(framed and not redrawn)
    return f"{loop.name}() draws one frame and never asks for another" if meant else None


def _stopped_loop(code: Code, seen: WalkRecord, step: int) -> list[Finding]:
    """For an app in which no loop was ever seen running."""
    early = {function[0][1] for function in seen.at_load}
    ends = [
        (attempt.move, {function[0][1] for function in (*attempt.ran, *attempt.later)}) for attempt in seen.attempts
    ]
    for function in seen.ran.values():
        end = function[0][1]
        callers = [move for move, ran in ends if end in ran]
        for loop in (definition for definition in code.definitions(function) if definition.name):
            recurs = re.search(rf"requestAnimationFrame\([^;]{{0,40}}\b{re.escape(loop.name)}\b", text_of(loop.node))
            if recurs:
                reason = _gave_up(loop, code, callers)
            else:
                reason = _never_asked(loop, code, at_load=end in early, callers=callers)
            if reason:
                return [FROZEN.finding(step, reason, file=loop.source.file, line=loop.line)]
    return []
