"""The keys that the task names for steering do nothing."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.interaction.effects import MoveResult
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.empty_scene import EMPTY_SCENE
from evalray.stages.explore.play.keys import KeyTrials
from evalray.stages.explore.play.openings import Steering, asks_for_a_game, may_draw_its_menu, named_in, openings

DEAD_KEYS = FindingKind(
    name="dead_keys",
    explanation="The task asks for the arrow keys or for W, A, S and D, and holding them changes nothing",
    hint="Listen for the keys on the window, check the names that the code compares, and apply them in the loop",
    dimension="interaction",
    cost=0.3,
    breaks=("controls",),
    rank=61,
)

_PAST_THE_MENU = 0.7  # the share of its functions that a game has run, once it has surely begun
_MAY_LISTEN = re.compile(r"key|Controls", re.I)


def reads(task: Task) -> object:
    prompt = task.prompt or ""
    return task.has_interaction, asks_for_a_game(prompt), [steering.name for steering in named_in(prompt)]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    prompt, seen = walk.task.prompt or "", walk.seen
    # Elsewhere such keys belong to one state of the page, such as an open gallery, or to the browser's own controls.
    is_played = asks_for_a_game(prompt) or any(survey.looping for survey in seen.surveys)
    named = named_in(prompt) if walk.task.has_interaction and is_played else []
    if not named or "frame" in walk.tab.visit.journal.real_time or await walk.found(BLANK_PAGE, EMPTY_SCENE):
        return []
    step = await ignored(walk, named)
    if step is None or not _has_begun(walk):
        return []
    detail = f"the task asks for {' or '.join(steering.name for steering in named)}, and holding them changes nothing"
    return [DEAD_KEYS.finding(step, detail, element="keyboard")]


async def ignored(walk: FinishedWalk, steerings: list[Steering]) -> int | None:
    """The step that shows that none of these keys does anything. None if one does, or may."""
    if not _listens(walk):
        return walk.first_step
    trials = KeyTrials(walk.tab)
    for steering in steerings:
        presses = _presses(walk, steering)
        if any(press.responded for press in presses):
            return None
        channels = await trials.effect(steering, openings(walk.seen))
        if channels and presses:
            presses[0].channels = channels  # the walk's tap was too short, or came before the game began
        if channels != frozenset():
            return None
    return trials.step


def _presses(walk: FinishedWalk, steering: Steering) -> list[MoveResult]:
    keys = (steering.up, steering.left, steering.down, steering.right)
    return [attempt for attempt in walk.seen.attempts if attempt.move.kind == "key" and attempt.move.option in keys]


def _listens(walk: FinishedWalk) -> bool:
    """Whether it does, or might once it has begun. After an error, the code that would listen may never run."""
    seen = walk.seen
    if any("keys" in survey.gestures for survey in seen.surveys) or any(a.move.kind == "key" for a in seen.attempts):
        return True
    threw = any(log.kind == "exception" for log in walk.tab.visit.journal.logs.values())
    stopped = threw and not any(attempt.responded or attempt.ran for attempt in seen.attempts)
    return "<script" in walk.code.page and bool(_MAY_LISTEN.search(walk.code.page)) and not stopped


def _has_begun(walk: FinishedWalk) -> bool:
    """False if we may be stuck in a menu, where no key should work."""
    if not _listens(walk):
        return True
    code = walk.code
    if may_draw_its_menu(code):
        return False
    ran = {span[1] for span in walk.seen.ran}
    return bool(code.by_end) and len(code.by_end.keys() & ran) >= _PAST_THE_MENU * len(code.by_end)
