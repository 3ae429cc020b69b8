"""A task's `test_cases`."""

from collections.abc import Sequence

from evalray.core.checks import Check, Step
from evalray.core.outcomes import UsageError
from evalray.formats.messages import at
from evalray.formats.steps import known_keys, parse_step

_SUCCEED_ON_ANY_PAGE = ("wait", "scroll", "press_key", "resize", "screenshot", "back", "reload")


def parse_checks(written: Sequence[object]) -> tuple[Check, ...]:
    checks: dict[str, Check] = {}
    for position, item in enumerate(written):
        check = _parse_check(item, position)
        if check.id in checks:
            first = list(checks).index(check.id)
            raise UsageError(f"checks {first + 1} and {position + 1} share the id {check.id!r}. Rename one.")
        checks[check.id] = check
    if checks and not any(check.weight for check in checks.values()):
        raise UsageError("every check has the weight 0, so there is no pass rate. Give one a weight.")
    return tuple(checks.values())


def _parse_check(written: object, position: int) -> Check:
    with at(f"check {position + 1}"):
        keys = known_keys(written, ("id", "name", "description", "weight", "steps"))
    check_id = str(keys.get("id", "")).strip() or f"tc_{position:03}"  # as HTMLBench numbers them
    with at(f"check {check_id!r}"):
        name = keys.get("name") or keys.get("description") or ""
        return Check(id=check_id, name=name, weight=keys.get("weight", 1), steps=_parse_steps(keys.get("steps")))


def _parse_steps(written: object) -> tuple[Step, ...]:
    if not written or not isinstance(written, list):
        raise UsageError("'steps' must be a list of at least one step.")
    steps = []
    has_screenshot = False
    for number, item in enumerate(written, 1):
        with at(f"step {number}"):
            step = parse_step(item)
            if step.action == "assert_screenshot_changed" and not has_screenshot:
                raise UsageError("there is nothing to compare with. Put a 'screenshot' step before it.")
        has_screenshot |= step.action == "screenshot"
        steps.append(step)
    if not any(_can_fail(step) for step in steps):
        raise UsageError("none of its steps can fail. Add an assertion.")
    return tuple(steps)


def _can_fail(step: Step) -> bool:
    if step.action == "drag":
        return any(anchor and anchor.selector for anchor in (step.start, step.end))
    if step.action == "type_keys":
        return bool(step.selector)
    return step.action not in _SUCCEED_ON_ANY_PAGE
