"""Finds the kinds in the `findings` package, and runs their detectors.

A detector is a function in its kind's file, named for the moment at which it runs. Each gives a list of findings.

    def in_journal(journal, app)      once, after all activities
    async def in_viewport(tab, step)  at each screen size, before the step is recorded
    async def in_state(tab, step)     in each state that the walk reaches, the first time. It must change nothing
    async def in_known_state(tab, step)  after each of the walk's other moves. Nor must this
    async def after_walk(walk)        once, with a `FinishedWalk`

A kind that is seen in the layout has a detector of its name in browser/js/sight/, and a last word on each sighting:

    def in_sight(sighting, screenshot, tab)  whether it is a fault. sight.py says when the page is looked at

A kind whose `after_walk` looks at the task also has `reads(task)`, which gives all of the task that it depends on.
A kind that can be a cause has `explains(cause, other, trace, app)`: whether another finding is listed under its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.outcomes import UsageError
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.stages.explore import findings
from evalray.stages.explore.activity import Activity
from evalray.stages.explore.sight import sight_of

if TYPE_CHECKING:
    from evalray.stages.explore.probes.code import Code
    from evalray.stages.explore.probes.walk import WalkRecord

Hook = Literal["in_journal", "in_viewport", "in_state", "in_known_state", "in_sight", "after_walk", "reads", "explains"]


@cache
def _modules() -> dict[FindingKind, ModuleType]:
    modules = {name: import_module(f"{findings.__name__}.{name}") for _, name, _ in iter_modules(findings.__path__)}
    return {getattr(module, name.upper()): module for name, module in modules.items()}


def built_in_kinds() -> dict[str, FindingKind]:
    return {kind.name: kind for kind in _modules()}


def detectors(hook: Hook) -> dict[FindingKind, Callable[..., Any]]:
    return {kind: getattr(module, hook) for kind, module in _modules().items() if hasattr(module, hook)}


async def detect_on_page(
    hook: Literal["in_viewport", "in_state", "in_known_state"], tab: Tab, step: int
) -> list[Finding]:
    findings = [finding for detect in detectors(hook).values() for finding in await detect(tab, step)]
    if hook != "in_viewport":
        findings += await sight_of(tab).follow(tab, step, detectors("in_sight"), new=hook == "in_state")
    return findings


def known_kinds(stages: Iterable[Stage]) -> dict[str, FindingKind]:
    """The built-in kinds, and those that the activities among these stages declare."""
    known = built_in_kinds()
    for activity in (part for stage in stages for part in stage.parts() if isinstance(part, Activity)):
        for kind in activity.finding_kinds:
            if known.setdefault(kind.name, kind) != kind:
                raise UsageError(
                    f"recipe.explore: {type(activity).__name__} defines the finding kind {kind.name!r}, "
                    "which has another definition already. Give it a name of its own."
                )
    return known


@dataclass(frozen=True)
class FinishedWalk:
    """A detector may go on using the tab, so one that needs the last screen must run before those that reload."""

    tab: Tab
    task: Task
    seen: "WalkRecord"
    code: "Code"
    first_step: int
    _found: dict[FindingKind, list[Finding]] = field(default_factory=dict)

    async def found(self, *kinds: FindingKind) -> list[Finding]:
        """Each detector runs once, so one can ask for another's findings, to name a cause and not its effects."""
        for kind in kinds:
            if kind not in self._found:
                self._found[kind] = await detectors("after_walk")[kind](self)
        return [finding for kind in kinds for finding in self._found[kind]]
