"""Which of the moves on a running page are worth a twin, since each costs a load."""

from evalray.browser.budget import over_budget
from evalray.browser.tab import Tab
from evalray.interaction.effects import MoveResult, Twins
from evalray.interaction.moves import Route
from evalray.stages.explore.activity import record
from evalray.stages.explore.findings.broken_link import why_broken
from evalray.stages.explore.findings.dead_control import why_dead
from evalray.stages.explore.probes import controls
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.walk import WalkRecord

_GESTURE_TRIALS = 8
_SURE_LOADS = 4  # even for an app that has used up its budget


async def settle_controls(tab: Tab, seen: WalkRecord, code: Code, loads: int) -> None:
    twins = Twins(tab)
    doubtful = []
    for case in controls.histories(seen):
        last = case.attempts[-1]
        if case.responded or last.channels is not None or last.move.kind == "fill":
            continue
        if case.missing_page and tab.visit.server:
            continue  # a twin could take the link to the server, whose 404 would count the fault again
        if last.ran or last.listeners or (last.move.is_field and case.control.path in seen.taken):
            doubtful.append((not (why_broken(case, code) or why_dead(case, seen, code)), last))
        else:
            last.channels = frozenset()  # no code heard of it, so it cannot have caused what came later
            controls.note_effect(tab, last)
    for innocent, attempt in sorted(doubtful, key=lambda each: each[0]):
        # From the first screen, one twin serves every control. An accusation is tried where it arose.
        for route in ((), attempt.route) if attempt.route and not innocent else ((),):
            if twins.loads < loads and not attempt.channels and _affordable(tab, twins):
                await _try_twin(tab, twins, attempt, route)


async def settle_gestures(tab: Tab, seen: WalkRecord) -> None:
    """No gesture is ever accused, so they are tried only until the app is known to be of use."""
    twins = Twins(tab)
    gestures = [each for each in seen.attempts if each.move.is_gesture and each.move.kind != "wait"]
    promising = sorted((each for each in gestures if each.channels is None), key=_promise)
    trials: list[tuple[MoveResult, Route]] = []
    if seen.surveys[0].looping:  # then no route is needed, and one twin serves them all
        trials += [(each, ()) for each in promising[:_GESTURE_TRIALS]]
    trials += [(each, each.route) for each in promising[: _GESTURE_TRIALS // 2] if each.route or not trials]
    for attempt, route in trials:
        if controls.uses(seen) or not _affordable(tab, twins):
            break
        await _try_twin(tab, twins, attempt, route)


def _affordable(tab: Tab, twins: Twins) -> bool:
    return twins.loads < _SURE_LOADS or not over_budget(tab, "some moves were not compared with a twin")


def _promise(attempt: MoveResult) -> tuple[bool, bool, int]:
    return not attempt.ran, attempt.move.kind not in ("drag", "key"), len(attempt.route)


async def _try_twin(tab: Tab, twins: Twins, attempt: MoveResult, route: Route) -> None:
    move = attempt.move
    channels = await twins.compare(move, attempt.turn if route else 0, route)
    if channels or (channels is not None and route == attempt.route):
        attempt.channels = channels
        controls.note_effect(tab, attempt)
    effect = None if channels is None else ",".join(sorted(channels))
    target = move.control.name if move.control else None
    await record(
        tab, "twin", move.kind, target=target, detail=f"step {attempt.step}, against its absence", effect=effect
    )
