"""What the attempts on each control came to."""

from collections import defaultdict
from dataclasses import dataclass

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.interaction.effects import MoveResult
from evalray.interaction.moves import Control
from evalray.stages.explore.probes import angular
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.walk import WalkRecord


@dataclass(frozen=True)
class ControlHistory:
    """All attempts on one control."""

    control: Control
    attempts: list[MoveResult]

    @property
    def responded(self) -> bool:
        return any(attempt.responded for attempt in self.attempts)

    @property
    def threw(self) -> bool:
        return any(attempt.threw for attempt in self.attempts)

    @property
    def silent(self) -> bool:
        """Whether nothing came of it, though it is not the tab or the page that is showing."""
        return not (self.responded or self.threw or self.control.current)

    @property
    def missing_page(self) -> str | None:
        return next((attempt.notes["missing"] for attempt in self.attempts if "missing" in attempt.notes), None)

    @property
    def measured(self) -> list[MoveResult]:
        """The attempts whose effect is known. Without one, there is no finding."""
        return [
            attempt
            for attempt in self.attempts
            if attempt.channels is not None or attempt.notes.keys() & {"missing", "reloaded"}
        ]

    def finding(self, kind: FindingKind, detail: str) -> Finding:
        """At the first attempt that the browser did not refuse."""
        sent = (attempt for attempt in self.attempts if "validation" not in (attempt.channels or ()))
        return kind.finding(next(sent, self.measured[0]).step, detail, element=self.control.name)


def histories(seen: WalkRecord) -> list[ControlHistory]:
    by_control: dict[str, list[MoveResult]] = defaultdict(list)
    for attempt in seen.attempts:
        if attempt.move.control and not attempt.move.is_gesture:
            by_control[attempt.move.control.key].append(attempt)
    return [ControlHistory(control, some) for some in by_control.values() if (control := some[0].move.control)]


def note_effect(tab: Tab, attempt: MoveResult) -> None:
    steps = tab.visit.journal.steps
    steps[attempt.step] = steps[attempt.step].model_copy(update={"effect": attempt.effect})


def could_do_nothing(attempt: MoveResult, code: Code) -> bool:
    if angular.is_handled_by_angular(attempt):
        return angular.handlers_are_inert(attempt, code)
    foreign = any(listener not in code.text for listener in attempt.listeners)
    return attempt.unheard or (not foreign and code.inert(attempt.ran))


def uses(seen: WalkRecord) -> int:
    """Responses that show that the app can be used: not to a mere hover or scroll, nor from what is in the way."""
    obstacles = {hindrance.by.partition(" ")[0] for hindrance in seen.hindered.values()}
    return sum(
        attempt.responded
        and attempt.move.kind not in ("hover", "scroll")
        and not (control and control.name.partition(" ")[0] in obstacles)
        for attempt in seen.attempts
        for control in [attempt.move.control]
    )


def used_later(history: ControlHistory, seen: WalkRecord, code: Code) -> bool:
    """Whether the page took a field's value: in a handler that matters, in a loop, or on a button's click."""

    def counts(reader: MoveResult) -> bool:
        if reader.move.path != history.control.path:
            return not reader.move.is_field
        return not could_do_nothing(reader, code) if reader.ran else bool(reader.later or reader.listeners)

    return any(map(counts, seen.taken.get(history.control.path, [])))
