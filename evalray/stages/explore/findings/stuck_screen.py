"""A start screen never leaves, though its button has started the app behind it."""

import re

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.interaction.effects import MoveResult
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.stages.explore.detectors import FinishedWalk

STUCK_SCREEN = FindingKind(
    name="stuck_screen",
    explanation="The first screen covers the app, and stays when its button is clicked",
    hint="Hide the screen when its button is clicked, and check that no other rule sets its display",
    dimension="interaction",
    cost=0.5,
    usable=0.39,
    usable_note="the first screen never goes away",
    breaks=("controls",),
    element_is="control",
    rank=65,
)

_LEADS_IN = re.compile(
    r"\b(start|begin|play|enter|launch|continue|new game|go|got it|ok|close|dismiss|accept)\b|开始|进入|知道了|关闭",
    re.I,
)
_LOOKS_MS = (0, 100, 500, 1400, 2000, 4000)  # between looks: a game may be over at once, or count down first
_BEHIND_IT = {"dom", "canvas", "style", "animation", "storage", "focus"}


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    attempts = [attempt for attempt in walk.seen.attempts if attempt.move.control and attempt.move.kind == "click"]
    if not attempts or any("uncovered" in attempt.notes for attempt in walk.seen.attempts):
        return []
    cover = attempts[0].notes.get("cover")
    on_cover = [attempt for attempt in attempts if cover and attempt.notes.get("cover") == cover]
    only_way_in = bool(walk.seen.hindered) and len({attempt.move.path for attempt in on_cover}) == 1
    starts = [attempt for attempt in on_cover if _starts(attempt, whatever_its_label=only_way_in)]
    if not starts or not await _stays(walk.tab, starts[-1]):
        return []
    detail = f"{cover} still covers the app after this click, and nothing else makes it go"
    button = starts[0].move.control
    return [STUCK_SCREEN.finding(starts[0].step, detail, element=button.name if button else None)]


def _starts(attempt: MoveResult, *, whatever_its_label: bool) -> bool:
    """One that does nothing is a dead control, and one that asks or refuses has told the person something."""
    control, channels = attempt.move.control, attempt.channels or frozenset()
    leads_in = control is not None and (whatever_its_label or _LEADS_IN.search(control.label))
    acted = bool(channels & _BEHIND_IT or attempt.futile) and channels <= _BEHIND_IT | {"sound", "device"}
    return bool(leads_in) and acted and not attempt.threw


async def _stays(tab: Tab, attempt: MoveResult) -> bool:
    move = attempt.move
    await open_app(tab, attempt.route)
    aim = await prepare(tab, move, attempt.turn)
    if not aim or not (before := await tab.call("covers.at", move.path)):
        return False
    await make_move(tab, move, attempt.turn, aim.point)
    for pause in _LOOKS_MS:
        await tab.advance(pause)
        if await tab.call("covers.at", move.path) != before:
            return False
    return True
