"""What an app was seen to do, in a form that can be compared with another version of it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from evalray.exploring import BLANK_PAGE, Finding, Trace
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.sources import AppSources

_NAME = re.compile(r'(?P<tag>[^\s#.]*+)(?P<mark>[#.]\S++)?(?: "(?P<label>.*)")?', re.DOTALL)
_BY_ABSENCE = ("assert_console_clean", "assert_text_not_contains", "assert_not_visible", "assert_no_horizontal_scroll")


@dataclass(frozen=True)
class Element:
    """As a trace names it: `button#add "Add"`."""

    name: str
    tag: str
    mark: str  # "#id", ".class" or nothing
    label: str

    @classmethod
    def named(cls, name: str) -> Self:
        match = _NAME.match(name)
        assert match  # every part is optional
        return cls(name, match["tag"], match["mark"] or "", match["label"] or "")

    @property
    def clue(self) -> str:
        """What to look for in the source."""
        return self.mark[1:] if self.mark.startswith("#") or not self.label else self.label

    def matches(self, other: "Element") -> bool:
        """A repair may change an id or a label, and a counter changes its own."""
        if self.mark.startswith("#") and self.mark == other.mark:
            return True
        words = [re.sub(r"[\d.,:\s]+", "", element.label).casefold() for element in (self, other)]
        return words[0] == words[1] and bool(words[0] or (self.tag, self.mark) == (other.tag, other.mark))


class Behaviour:
    def __init__(self, attempt: Attempt, sources: AppSources) -> None:
        self.attempt = attempt
        self.sources = sources
        self.trace = attempt.trace or Trace()
        self.effects: dict[Element, set[str]] = defaultdict(set)  # of each control that was tried
        for step in self.trace.steps:
            if step.episode == "probes" and step.target:
                # A move that could not be measured accuses nothing.
                channels = ["unknown"] if step.effect is None else step.effect.split(",")
                self.effects[Element.named(step.target)] |= set(channels) - {"", "validation"}

    def faulty(self, *roles: str) -> list[Element]:
        """The elements of the findings whose kind's `element_is` is one of these."""
        findings = (finding for finding in self.trace.findings if self.trace.kind_of(finding).element_is in roles)
        return list(filter(None, map(self.control_of, findings)))

    def faults_ended_in(self, other: "Behaviour") -> list[Finding]:
        """Its errors and bad values that the other does not have."""
        remaining = {(finding.kind, finding.detail) for finding in other.trace.findings}
        kinds = ((finding, self.trace.kind_of(finding)) for finding in self.trace.findings)
        in_code = (finding for finding, kind in kinds if "code" in kind.breaks and kind.shows_moves)
        return [finding for finding in in_code if (finding.kind, finding.detail) not in remaining]

    @property
    def working(self) -> list[Element]:
        """The controls that were seen to have an effect."""
        return [element for element, effects in self.effects.items() if effects - {"unknown"}]

    def measured(self, name: str) -> float:
        return self.trace.measurements.get(name, 0)

    def control_of(self, finding: Finding) -> Element | None:
        """The control that it blames or arose on. A check names its target by a selector, which is no name."""
        episode = "".join(step.episode for step in self.trace.steps[finding.step : finding.step + 1])
        named = self.trace.kind_of(finding).element_is != "target" or episode in ("probes", "end")
        whole = finding.element in (None, "body", "html", "keyboard")
        return Element.named(finding.element or "") if named and not whole else None

    def effects_of(self, control: Element) -> set[str] | None:
        """None if it was not tried."""
        found = [effects for element, effects in self.effects.items() if element.matches(control)]
        return set[str]().union(*found) if found else None

    @property
    def statements(self) -> int:
        return sum(file.statements for file in self.trace.coverage)

    @property
    def unrun_statements(self) -> int:
        return self.statements - sum(file.statements_run for file in self.trace.coverage)

    def never_runs(self, line: str) -> bool:
        for file in self.trace.coverage:
            lines = self.sources.texts.get(file.file, "").split("\n")
            if any(line in lines[number - 1] for number in file.lines_not_run if number <= len(lines)):
                return True
        return False

    def does_more_than(self, other: "Behaviour") -> bool:
        """In a way that taking something away cannot cause."""
        passed = {check.check_id for check in self.trace.checks if check.passed}
        failed = {
            check.check_id for check in other.trace.checks if not check.passed and check.action not in _BY_ABSENCE
        }
        return (
            bool(passed & failed)
            or any(self.measured(name) > other.measured(name) for name in ("states", "loops", "controls_working"))
            or (self.measured("uses") > 0 and not other.measured("uses"))
            or bool(other.trace.found(BLANK_PAGE) and not self.trace.found(BLANK_PAGE))
            or bool(_met(self.attempt) - _met(other.attempt))
        )


def _met(attempt: Attempt) -> set[str]:
    return {ruling.criterion for ruling in attempt.verdict.rulings if ruling.value == 1} if attempt.verdict else set()
