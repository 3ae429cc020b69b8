"""A control does nothing.

Reset with nothing to reset, or Undo with nothing to undo, is not dead: some state could give it an effect.
"""

import re

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.interaction.effects import MoveResult
from evalray.interaction.moves import Control
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.blocked_control import BLOCKED_CONTROL
from evalray.stages.explore.findings.broken_link import BROKEN_LINK
from evalray.stages.explore.findings.dead_keys import DEAD_KEYS
from evalray.stages.explore.findings.login_wall import LOGIN_WALL
from evalray.stages.explore.findings.stuck_screen import STUCK_SCREEN
from evalray.stages.explore.findings.uncaught_error import UNCAUGHT_ERROR
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.controls import (
    ControlHistory,
    could_do_nothing,
    histories,
    used_later,
)
from evalray.stages.explore.probes.delegation import passes_over
from evalray.stages.explore.probes.futility import discount_futile, faults_for
from evalray.stages.explore.probes.walk import WalkRecord

DEAD_CONTROL = FindingKind(
    name="dead_control",
    explanation="A control had no effect, and no state of the app could give it one",
    hint="Give the control a handler that does what its label says",
    dimension="interaction",
    cost=0.2,
    breaks=("controls",),
    element_is="control",
    hint_in_prompt=False,
    rank=60,
)

_ASKS_FOR_USE = re.compile(
    r"click|button|drag|slider|input|\bgame|interact|\bform\b|toggle|keyboard|点击|按钮|拖|游戏|交互|输入", re.I
)
_LOOKS_LIKE_A_BUTTON = re.compile(r"^\S*(btn|button|tab\b|close|toggle|link)", re.I)
_LEADS_HOME = re.compile(r"home|\btop\b|logo|brand|首页|顶部", re.I)
_READS_THE_ADDRESS = re.compile(r"location\.search|searchParams", re.I)
_WIPED = "its form reloads the page, so what the handler showed is lost"
_RELEASES = re.compile(r"(mouse|pointer)up|touchend")
_NEEDS_NO_CODE = re.compile(r"remember|agree|terms|subscribe|记住|同意", re.I)
_STYLED_BY_ITS_STATE = re.compile(r":checked[^{]*~|:has\([^{]*:checked|:checked[^}]*line-through")


def reads(task: Task) -> object:
    return faults_for(task), [_asks_for_use(task, styles_hover=styled) for styled in (False, True)]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    seen, code = walk.seen, walk.code
    await walk.found(BLANK_PAGE, UNCAUGHT_ERROR)  # it marks the moves whose errors the page hid
    others = await walk.found(BLANK_PAGE, DEAD_KEYS, LOGIN_WALL, BROKEN_LINK, BLOCKED_CONTROL, STUCK_SCREEN)
    stuck = {finding.element for finding in await walk.found(STUCK_SCREEN)}
    await discount_futile(walk)
    findings = [
        history.finding(DEAD_CONTROL, reason)
        for history in histories(seen)
        if history.measured and history.control.name not in stuck and (reason := why_dead(history, seen, code))
    ] or _sent_by_enter(seen, code)
    inert = not (
        findings or others or any(attempt.responded for attempt in seen.attempts) or _may_respond(walk.tab, seen, code)
    )
    if inert and _asks_for_use(walk.task, styles_hover=":hover" in code.page):
        detail = "the task asks for interaction, and nothing on the page responds to a pointer or a key"
        return [DEAD_CONTROL.finding(walk.first_step, detail, element="body")]
    return _once_each(findings, seen)


def _once_each(findings: list[Finding], seen: WalkRecord) -> list[Finding]:
    """The same button in every row of a list, or on every screen, is one fault.

    Its words tell it, or else its place in the source or on the page.
    """
    controls = {attempt.step: attempt.move.control for attempt in seen.attempts}
    known: set[tuple[object, str]] = set()
    kept = []
    for finding in findings:
        places: list[object] = []
        if control := controls.get(finding.step):
            places = [(control.path, control.name.partition(" ")[0]), *([control.group] if control.sited else [])]
        marks = [finding.element] if '"' in (finding.element or "") else places
        if known.isdisjoint((mark, finding.detail) for mark in marks):
            kept.append(finding)
        known.update((mark, finding.detail) for mark in (*marks, *places))
    return kept


def why_dead(history: ControlHistory, seen: WalkRecord, code: Code) -> str | None:
    """Should the control prove to have no effect."""
    last = history.attempts[-1]
    if not history.silent or history.missing_page or last.notes.get("dangling"):
        return None
    if futile := next((attempt.futile for attempt in history.attempts if attempt.futile), None):
        return f"{'changing' if last.move.is_field else 'clicking'} it does nothing: {futile}"
    if last.move.is_field:
        return "changing it does nothing" if _field_is_dead(history, seen, code) else None
    why = _why_click_fails(history, seen, code) if _promises_something(history.control, last) else None
    return f"clicking it does nothing: {why}" if why else None


def _why_click_fails(history: ControlHistory, seen: WalkRecord, code: Code) -> str | None:
    last = history.attempts[-1]
    if not (sent := [attempt for attempt in history.attempts if "validation" not in (attempt.channels or ())]):
        return None
    if all(attempt.notes.get("reloaded") for attempt in sent):
        if _READS_THE_ADDRESS.search(code.text):
            return None
        wiped = any(attempt.notes.get("wiped") for attempt in sent)
        return _WIPED if wiped else "nothing handles its form, which only reloads the page"
    if all(could_do_nothing(attempt, code) for attempt in sent):
        if last.ran and not last.unheard:
            return "its handler does nothing"
        return "the link leads nowhere" if history.control.href else "no code handles it"
    if all(not attempt.listeners and passes_over(attempt.ran, code) for attempt in sent):
        return "the handler that hears it has no branch for it"
    absent = all("absent" in attempt.notes for attempt in sent) and sent[-1].notes["absent"]
    if absent and not re.search(rf"id\W+{re.escape(absent)}\W", code.page):
        return f"its handler looks for #{absent}, which does not exist"
    held = last.listeners and _RELEASES.search(code.text)  # it may want a longer press
    if history.control.native and not (
        held or last.notes.get("anchored") or any(attempt.responded for attempt in seen.attempts)
    ):
        return "nothing on the page responds"
    return None


def _sent_by_enter(seen: WalkRecord, code: Code) -> list[Finding]:
    """A form with no button has no control to accuse but its field."""
    sent = [attempt for attempt in seen.attempts if attempt.move.kind == "key" and attempt.move.control]
    lost = [attempt for attempt in sent if attempt.notes.get("wiped") and not attempt.responded]
    if not lost or any(attempt.responded for attempt in sent) or _READS_THE_ADDRESS.search(code.text):
        return []
    return [DEAD_CONTROL.finding(lost[0].step, f"pressing Enter in it does nothing: {_WIPED}")]


def _promises_something(control: Control, attempt: MoveResult) -> bool:
    if control.opens_on_hover:
        return False
    if control.href is not None:
        leads_up = _LEADS_HOME.search(control.name) or not re.search(r"\w", control.label)
        return not (control.href.startswith("#") and (attempt.notes.get("anchored") or leads_up))
    return control.native or (not control.wrapper and bool(attempt.ran or _LOOKS_LIKE_A_BUTTON.match(control.name)))


def _field_is_dead(history: ControlHistory, seen: WalkRecord, code: Code) -> bool:
    control, last = history.control, history.attempts[-1]
    if last.move.kind == "fill" or (control.in_form and last.move.kind != "slide") or used_later(history, seen, code):
        return False
    if "FormData" in code.text or any(listener not in code.text for listener in last.listeners):
        return False
    if code.is_built and last.listeners and not could_do_nothing(last, code):
        return False  # its value went into a component's state, where no reading of it shows
    if last.move.kind == "toggle":
        # A handler can flip a flag without reading the box, and a box may be meant only to be ticked.
        ticked_only = _NEEDS_NO_CODE.search(control.label) or _STYLED_BY_ITS_STATE.search(code.page) or not code.text
        listed = "#" not in control.name.partition(" ")[0] or " li:" in control.path
        return not ticked_only and not listed and could_do_nothing(last, code)
    return True


def _may_respond(tab: Tab, seen: WalkRecord, code: Code) -> bool:
    """The app may be in a frame that we cannot enter, or its canvas may listen at a spot that we missed."""
    clicks = [attempt for attempt in seen.attempts if attempt.move.is_gesture and attempt.move.kind == "click"]
    return "frame" in tab.visit.journal.real_time or not all(code.inert(click.ran) for click in clicks)


def _asks_for_use(task: Task, *, styles_hover: bool) -> bool:
    """A hover that CSS answers is no effect that we measure, so it is no request that we can find unmet."""
    prompt = task.prompt or ""
    hover = not styles_hover and re.search(r"hover|悬停", prompt, re.I)
    return task.has_interaction and bool(hover or _ASKS_FOR_USE.search(prompt))
