"""Takes back the credit for a change that amounts to nothing: a ripple, a class with no rule, a slider's own number."""

import re

from evalray.browser.scripts import Script
from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.interaction import effects, inputs
from evalray.interaction.effects import TWIN_LOOKS_MS, FaintChange, MoveResult
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.probes.controls import ControlHistory, histories, note_effect
from evalray.stages.explore.probes.decoration import only_decorates
from evalray.stages.explore.probes.readouts import only_shown

_APPEARANCE = Script(effects.__name__, "js/appearance.js")
_MAX_TWINS = 6  # of two loads each
_ASKS_FOR_A_FLOURISH = re.compile(
    r"ripple|(click|press|button)\W+(effect|animation|feedback|style)|animated button|micro.?interaction|"
    r"shake|bounce|pulse|涟漪|波纹|点击(效果|动画|特效)",
    re.I,
)
_ASKS_FOR_A_RESULT = re.compile(
    r"preview|calculat|convert|\bmix|filter|plot|chart|simulat|resiz|"
    r"\b(chang|adjust|control)(e?s|e)? (?!(its|the|a) (value|number))|预览|计算|转换|调节|调整|控制",
    re.I,
)
_NAMES_A_LOOK = re.compile(r"dark|\blight|night|theme|\b(open|show|visible|hidden|expanded|collapsed)\b")
_HAS_A_STAGE = re.compile(r"<(canvas|svg|audio|video)|Plotly|createCanvas|\bd3\.|THREE")


def faults_for(task: Task) -> list[str]:
    """The faint changes that cannot be all that the task asks of a control, as a number is for a rating's slider."""
    prompt = task.prompt or ""
    faults = {
        "unstyled": True,
        "flourish": not _ASKS_FOR_A_FLOURISH.search(prompt),
        "readout": bool(_ASKS_FOR_A_RESULT.search(prompt)),
    }
    return [kind for kind, is_fault in faults.items() if is_fault]


async def discount_futile(walk: FinishedWalk) -> None:
    tried = histories(walk.seen)
    looks_same: dict[object, bool] = {}  # controls that run the same code share a twin
    for history in tried:
        credited = [attempt for attempt in history.attempts if attempt.responded]
        if not credited or history.threw or history.control.current or len(history.measured) < len(history.attempts):
            continue
        proved = all(_seems_futile(attempt, history, walk) for attempt in credited)
        if not proved and not all(map(_switches_a_look, credited)):
            continue
        first = credited[0]
        if first.faint and first.faint.kind != "readout":
            code = first.faint.marks, first.faint.on, tuple(function[0] for function in first.ran)
            if code not in looks_same and len(looks_same) < _MAX_TWINS:
                looks_same[code] = await _looks_as_without(walk.tab, first, both_ways=not proved)
            if not looks_same.get(code):
                continue
        for attempt in credited:
            attempt.futile = _reason(attempt.faint) if attempt.faint else None
    for history in tried:
        _take_back(history, walk)


def _take_back(history: ControlHistory, walk: FinishedWalk) -> None:
    for attempt in history.attempts:
        if attempt.futile:
            attempt.channels = frozenset()
            note_effect(walk.tab, attempt)
            walk.seen.taken.pop(history.control.path, None)


def _reason(faint: FaintChange) -> str:
    if faint.kind == "unstyled":
        return (
            f"it sets or clears {', '.join(faint.marks)} on {faint.on.partition(' ')[0]}, and nothing looks different"
        )
    return "only its own number changes" if faint.kind == "readout" else "it only plays an effect on itself"


def _seems_futile(attempt: MoveResult, history: ControlHistory, walk: FinishedWalk) -> bool:
    if not (faint := attempt.faint):
        return False
    has_stage = faint.kind == "readout" and _HAS_A_STAGE.search(walk.code.page)
    if faint.kind not in faults_for(walk.task) and not has_stage:
        return False
    readers = walk.seen.taken.get(history.control.path, [])
    if any(not reader.move.is_field for reader in readers):
        return False
    if faint.kind != "readout":
        return history.control.native and only_decorates(attempt, faint, walk.code)
    if history.control.in_form:
        return False
    return only_shown(attempt, faint, walk.code) or _only_numbers_change(walk)


def _switches_a_look(attempt: MoveResult) -> bool:
    """A mark that is named for a theme, or for showing something, has no other use, whatever code sets it."""
    faint, control = attempt.faint, attempt.move.control
    if not (faint and control and faint.kind == "unstyled" and faint.on.split()[0] != control.name.split()[0]):
        return False
    return all(map(_NAMES_A_LOOK.search, faint.marks))


def _only_numbers_change(walk: FinishedWalk) -> bool:
    """The page stands still, and has nothing else that could put a slider's value to use."""
    attempts = walk.seen.attempts
    return not walk.tab.visit.journal.real_time - {"import"} and all(
        (attempt.faint.kind == "readout" and attempt.faint.final)
        if attempt.faint
        else attempt.channels is not None and _changes_no_picture(attempt)
        for attempt in attempts
    )


def _changes_no_picture(attempt: MoveResult) -> bool:
    """A surface that listens may be drawn on at a spot that we missed."""
    listens = attempt.move.is_gesture and attempt.ran
    return not (listens or attempt.threw) and (not attempt.responded or attempt.move.kind == "scroll")


async def _looks_as_without(tab: Tab, attempt: MoveResult, *, both_ways: bool) -> bool:
    """With `both_ways`, a second move must change the markup again, and show no more than the first."""
    acted = await _looks(tab, attempt, moves=1)
    markup = await tab.call("observe.fingerprint") or {}
    same = bool(acted) and acted == await _looks(tab, attempt, moves=0)
    if same and both_ways:
        alone = await tab.call("observe.fingerprint") or {}
        same = alone.get("canvas") == markup.get("canvas") and acted == await _looks(tab, attempt, moves=2)
        same = same and markup.get("dom") != (await tab.call("observe.fingerprint") or {}).get("dom")
    target = attempt.move.control.name if attempt.move.control else None
    detail = f"step {attempt.step}, against its absence"
    await record(tab, "twin", attempt.move.kind, target=target, detail=detail, effect="" if same else "style")
    return same


async def _looks(tab: Tab, attempt: MoveResult, *, moves: int) -> list[str]:
    """With the pointer and the focus elsewhere. A flourish is given time to end."""
    move = attempt.move
    await open_app(tab, attempt.route)
    if not (aim := await prepare(tab, move, attempt.turn)):
        return []
    began, looks = tab.now, []
    for _ in range(moves):
        await make_move(tab, move, attempt.turn, aim.point)
    await inputs.hover(tab, (0, 0))
    await tab.call("reach.blur")
    for after in TWIN_LOOKS_MS if attempt.faint and attempt.faint.kind == "unstyled" else TWIN_LOOKS_MS[1:]:
        await tab.advance(max(0, began + after - tab.now))
        looks.append(await tab.call("observe.appearance", move.path, script=_APPEARANCE))
    return looks
