"""From the attempts on each control to a verdict on it.

A control is accused only when it had no effect and no state of the app could give it one. Reset with
nothing to reset, or Undo with nothing to undo, is left undecided.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from evalray.browser.network import ORIGIN
from evalray.core.traces import Finding
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.effects import MoveResult
from evalray.stages.explore.probes.moves import Control
from evalray.stages.explore.probes.walk import WalkRecord

_LOOKS_LIKE_A_BUTTON = re.compile(r"^\S*(btn|button|tab\b|close|toggle|link)", re.I)
_LEADS_HOME = re.compile(r"home|\btop\b|logo|brand|首页|顶部", re.I)
_ROUTES = re.compile(r"hashchange|popstate|location\.hash|HashRouter|WebHashHistory")
_SCROLLS = ("scrollIntoView", "scrollTo", "offsetTop")
_RELEASES = re.compile(r"(mouse|pointer)up|touchend")
_NEEDS_NO_CODE = re.compile(r"remember|agree|terms|subscribe|记住|同意", re.I)
_STYLED_BY_ITS_STATE = re.compile(r":checked[^{]*~|:has\([^{]*:checked|:checked[^}]*line-through")


@dataclass(frozen=True)
class ControlHistory:
    """All attempts on one control."""

    control: Control
    attempts: list[MoveResult]

    @property
    def responded(self) -> bool:
        return any(responded(each) for each in self.attempts)

    @property
    def threw(self) -> bool:
        return any(each.threw for each in self.attempts)


def responded(attempt: MoveResult) -> bool:
    """The browser's own refusal of a form, and a changed address that leads nowhere, are not the app's doing."""
    control = attempt.move.control
    nowhere = {"address"} if attempt.notes.get("dangling") or (control and attempt.notes.get("unhandled")) else set()
    return attempt.move.kind != "wait" and bool((attempt.channels or frozenset()) - {"validation"} - nowhere)


def cases(seen: WalkRecord) -> list[ControlHistory]:
    by_control: dict[str, list[MoveResult]] = defaultdict(list)
    for attempt in seen.attempts:
        if attempt.move.control and not attempt.move.is_gesture:
            by_control[attempt.move.control.key].append(attempt)
    return [ControlHistory(control, some) for some in by_control.values() if (control := some[0].move.control)]


def could_do_nothing(attempt: MoveResult, code: Code) -> bool:
    foreign = any(each not in code.text for each in attempt.listeners)
    return attempt.unheard or (not foreign and code.inert(attempt.ran))


def uses(seen: WalkRecord) -> int:
    """Responses that show that the app can be used: not to a mere hover or scroll, nor from what is in the way."""
    obstacles = {each.by.partition(" ")[0] for each in seen.hindered.values()}
    return sum(
        responded(each)
        and each.move.kind not in ("hover", "scroll")
        and not (control and control.name.partition(" ")[0] in obstacles)
        for each in seen.attempts
        for control in [each.move.control]
    )


def used_later(case: ControlHistory, seen: WalkRecord, code: Code) -> bool:
    """Whether the page took a field's value: in a handler that matters, in a loop, or on a button's click."""

    def counts(reader: MoveResult) -> bool:
        if reader.move.path != case.control.path:
            return not reader.move.is_field
        return not could_do_nothing(reader, code) if reader.ran else bool(reader.later or reader.listeners)

    return any(map(counts, seen.taken.get(case.control.path, [])))


def charge(case: ControlHistory, seen: WalkRecord, code: Code) -> tuple[str, str] | None:
    """The finding's kind and detail, should the control prove to have no effect."""
    control, last = case.control, case.attempts[-1]
    if missing := next((each.notes["missing"] for each in case.attempts if "missing" in each.notes), None):
        return "broken_link", f"leads to {unquote(missing).removeprefix(ORIGIN)}, which the app does not have"
    if case.responded or control.current or case.threw:
        return None
    if last.notes.get("dangling"):
        # A route that is already showing has no id and no effect. A link that its handler scrolls to needs the id.
        routed = (_ROUTES.search(code.text) or not could_do_nothing(last, code)) and not code.mention(
            last.ran, _SCROLLS
        )
        return None if routed else ("broken_link", f"leads to {control.href}, which is no id on the page")
    if last.move.is_field:
        return ("dead_control", "changing it does nothing") if _field_is_dead(case, seen, code) else None
    why = _why_dead(case, seen, code) if _promises_something(control, last) else None
    return ("dead_control", f"clicking it does nothing: {why}") if why else None


def _why_dead(case: ControlHistory, seen: WalkRecord, code: Code) -> str | None:
    last = case.attempts[-1]
    if not (sent := [each for each in case.attempts if "validation" not in (each.channels or ())]):
        return None
    if all(each.notes.get("reloaded") for each in sent) and "location.search" not in code.text:
        return "nothing handles its form, which only reloads the page"
    if all(could_do_nothing(each, code) for each in sent):
        if last.ran and not last.unheard:
            return "its handler does nothing"
        return "the link leads nowhere" if case.control.href else "no code handles it"
    absent = all("absent" in each.notes for each in sent) and sent[-1].notes["absent"]
    if absent and not re.search(rf"id\W+{re.escape(absent)}\W", code.page):
        return f"its handler looks for #{absent}, which does not exist"
    held = last.listeners and _RELEASES.search(code.text)  # it may want a longer press
    if case.control.native and not (held or last.notes.get("anchored") or any(map(responded, seen.attempts))):
        return "nothing on the page responds"
    return None


def _promises_something(control: Control, attempt: MoveResult) -> bool:
    if control.opens_on_hover:
        return False
    if control.href is not None:
        leads_up = _LEADS_HOME.search(control.name) or not re.search(r"\w", control.label)
        return not (control.href.startswith("#") and (attempt.notes.get("anchored") or leads_up))
    return control.native or (not control.wrapper and bool(attempt.ran or _LOOKS_LIKE_A_BUTTON.match(control.name)))


def _field_is_dead(case: ControlHistory, seen: WalkRecord, code: Code) -> bool:
    control, last = case.control, case.attempts[-1]
    if last.move.kind == "fill" or (control.in_form and last.move.kind != "slide") or used_later(case, seen, code):
        return False
    if "FormData" in code.text or any(each not in code.text for each in last.listeners):
        return False
    if code.is_built and last.listeners and not could_do_nothing(last, code):
        return False  # its value went into a component's state, where no reading of it shows
    if last.move.kind == "toggle":
        # A handler can flip a flag without reading the box, and a box may be meant only to be ticked.
        ticked_only = _NEEDS_NO_CODE.search(control.label) or _STYLED_BY_ITS_STATE.search(code.page) or not code.text
        listed = "#" not in control.name.partition(" ")[0] or " li:" in control.path
        return not ticked_only and not listed and could_do_nothing(last, code)
    return True


def accusation(case: ControlHistory, seen: WalkRecord, code: Code) -> Finding | None:
    decided = [
        each for each in case.attempts if each.channels is not None or each.notes.keys() & {"missing", "reloaded"}
    ]
    if not decided or not (found := charge(case, seen, code)):
        return None
    step = next((each for each in case.attempts if "validation" not in (each.channels or ())), decided[0]).step
    return Finding(kind=found[0], step=step, detail=found[1], element=case.control.name)


def blocked(seen: WalkRecord, *, anything_responds: bool) -> Iterator[Finding]:
    """A control behind something visible is a fault only when nothing at all can be done about it."""
    for each in seen.hindered.values():
        control = each.move.control
        if (
            control
            and not control.wrapper
            and (control.native or control.surface or each.move.kind == "click")
            and (each.unfair or not anything_responds)
        ):
            cause = "it has pointer-events: none" if each.by.startswith("pointer-") else f"{each.by} is in the way"
            yield Finding(
                kind="blocked_control", step=each.step, detail=f"a click cannot reach it: {cause}", element=control.name
            )
