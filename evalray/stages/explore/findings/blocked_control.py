"""A click cannot reach a control."""

from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.login_wall import LOGIN_WALL
from evalray.stages.explore.findings.stuck_screen import STUCK_SCREEN
from evalray.stages.explore.probes.controls import uses

BLOCKED_CONTROL = FindingKind(
    name="blocked_control",
    explanation=(
        "A visible control was never reachable, because of something invisible or faint; or because of anything, if "
        "nothing responds"
    ),
    hint="Remove what covers the control, or let clicks pass through it",
    dimension="interaction",
    cost=0.2,
    breaks=("controls",),
    element_is="control",
    hint_in_prompt=False,
    rank=70,
)


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    """A control behind something visible is a fault only when nothing at all can be done about it."""
    if await walk.found(LOGIN_WALL, STUCK_SCREEN):
        return []
    anything_responds = uses(walk.seen) > 0
    findings: dict[object, Finding] = {}  # the same control on every card is one fault
    for hindrance in walk.seen.hindered.values():
        control, obstacle = hindrance.move.control, hindrance.by
        if (
            control
            and not control.wrapper
            and (control.native or control.surface or hindrance.move.kind == "click")
            and (hindrance.unfair or not anything_responds)
        ):
            cause = "it has pointer-events: none" if obstacle.startswith("pointer-") else f"{obstacle} is in the way"
            detail = f"a click cannot reach it: {cause}"
            finding = BLOCKED_CONTROL.finding(hindrance.step, detail, element=control.name)
            findings.setdefault((control.group, control.name, obstacle), finding)
    return list(findings.values())
