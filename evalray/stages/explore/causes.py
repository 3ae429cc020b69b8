"""One cause, one finding: what follows from a fault is listed under it. It still counts in the score."""

import re
from collections.abc import Callable, Iterable

from evalray.core.findings import Finding
from evalray.core.samples import App
from evalray.core.traces import Trace

Explains = Callable[[Finding, Finding], bool]

NOTHING_DRAWN = ("empty_canvas", "empty_scene", "still_scene")
_NEVER_STARTED = (*NOTHING_DRAWN, "frozen", "unsized_canvas", "raw_markup", "unrevealed_content")
_NEVER_WIRED = ("dead_control", "dead_keys", "unplayable", "stuck_screen")
_MAX_CAUSES = 20  # the earliest, since each is tried against every other finding
_WIRES_A_GROUP = re.compile(rb"(querySelectorAll|getElementsBy\w+|\$\$?)\(.{0,200}?(addEventListener|\.on\w*\W)")
_ELEMENT = re.compile(r'[\w-]+(?:[#.]([\w-]+))?\S*(?: "(.*)")?')
_BETWEEN_WIRINGS = re.compile(r";|</\w+>|\n\s*\n|\bfunction\s+[\w$]+")
_MISSING_NAME = re.compile(r"ReferenceError: (?:(\S+) is not defined|Cannot access '(.+)' before)")


def with_causes(findings: Iterable[Finding], causes: Iterable[Finding], explains: Explains) -> tuple[Finding, ...]:
    """Number the findings, and give each that another explains the number of its first cause."""
    listed = list(findings)
    numbers = [listed.index(cause) for cause in causes][:_MAX_CAUSES]
    parents: dict[int, int] = {}

    def root(number: int) -> int:
        while number in parents:
            number = parents[number]
        return number

    for number, finding in enumerate(listed):
        for cause in numbers:
            if root(cause) != number and explains(listed[cause], finding):
                parents[number] = cause
                break
    return tuple(
        finding.model_copy(update={"number": number, "cause": root(number) if number in parents else None})
        for number, finding in enumerate(listed)
    )


def at_start(finding: Finding, trace: Trace) -> bool:
    return trace.steps[finding.step].action == "load"


def missing_name(finding: Finding) -> str | None:
    found = _MISSING_NAME.match(finding.detail)
    return found and (found[1] or found[2])


def declares(app: App, name: str) -> bool:
    declaration = re.compile(rf"(?:\b(?:function|class|let|const|var)\s+|window\.){re.escape(name)}(?![\w$])".encode())
    return any(map(declaration.search, app.source.values()))


def is_wired_to(finding: Finding, function: str, code: str) -> bool:
    """Whether a statement or a tag names the function, and the control or a variable that holds it."""
    named = _ELEMENT.match(finding.element or "")
    mark, label = named.groups() if named else (None, None)
    holders = re.findall(rf"""([\w$]+)\s*=[^=;\n]*\(\s*["'`][#.]?{re.escape(mark)}["'`]""", code) if mark else []
    if not (clues := "|".join(map(re.escape, filter(None, [mark, label, *holders])))):
        return False
    uses = (part for part in _BETWEEN_WIRINGS.split(code) if re.search(rf"\b{re.escape(function)}\b", part))
    return any(re.search(rf"(?<![\w$-])(?:{clues})(?![\w$-])", part) for part in uses)


def follows_failed_start(finding: Finding, trace: Trace, app: App, line: int | None = None) -> bool:
    """Whether a script that stopped at `line` accounts for it. A control that no code seeks is dead anyway."""
    if name := missing_name(finding):
        return declares(app, name)
    if finding.kind not in _NEVER_WIRED:
        return finding.kind in _NEVER_STARTED
    if "its handler" in finding.detail or "leads nowhere" in finding.detail:
        return False
    unreached = (b"".join(body.splitlines()[line - 1 :]) for body in app.source.values()) if line else ()
    if any(map(_WIRES_A_GROUP.search, unreached)):
        return True
    named = re.match(r"[\w-]+[#.]([\w-]+)", finding.element or "")
    if not named or not trace.measurements.get("controls_working"):
        return not trace.measurements.get("controls_working")
    sought = re.compile(
        rf"""\(\s*["'`][#.]?{re.escape(named[1])}["'`]|\b{re.escape(named[1])}\.(?:on|addEv)""".encode()
    )
    return any(map(sought.search, app.source.values()))
