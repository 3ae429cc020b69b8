"""A sign-in form is all there is at first, and no plausible or displayed credentials get past it."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.interaction.replay import open_app
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE

LOGIN_WALL = FindingKind(
    name="login_wall",
    explanation="A sign-in form hides the app and cannot be passed. A task that asks for such a form may have one",
    hint="Open on the app itself, or show credentials that work",
    cost=0,
    usable=0.39,
    usable_note="the app is behind a login wall",
    breaks=("controls",),
    hint_in_prompt=False,
    rank=100,
)

_ASKS_FOR_SIGN_IN = re.compile(r"log[\s-]?in|sign[\s-]?(in|up)|password|authenticat|register|登录|注册|密码", re.I)
_FORM_CONTROLS = 9  # a sign-in form with its links and social buttons
_FORM_TEXT = 300


def reads(task: Task) -> bool:
    """Whether it asks for a sign-in form."""
    return bool(_ASKS_FOR_SIGN_IN.search(task.prompt or ""))


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    seen = walk.seen
    if not (field := seen.surveys[0].gated):
        return []
    await walk.found(BLANK_PAGE)  # before the reload
    await open_app(walk.tab)
    access = await walk.tab.call("inspect.access")
    if seen.freed or not all(survey.signing_in for survey in seen.surveys):
        return []
    locked_away = bool(seen.hindered) or access["controls"] - len(seen.reached) > max(4, len(seen.reached))
    if not locked_away and (reads(walk.task) or access["open"] > _FORM_CONTROLS or access["text"] > _FORM_TEXT):
        return []
    return [
        LOGIN_WALL.finding(walk.first_step, "the app is behind a sign-in form that cannot be passed", element=field)
    ]
