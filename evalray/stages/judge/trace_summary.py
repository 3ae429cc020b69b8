"""A stored trace, put into words for a judge. Every piece has a limit, and the page's own words are quoted."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated

from pydantic import Field, StrictInt

from evalray.core.record import Record
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, TraceStep
from evalray.stages.explore.agent.follow_up import followed_up
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.judge.messages import blockquote, quote_line
from evalray.stages.judge.snapshots import changed_lines, gist, is_html, page_lines

_CHANGES_TOLD = (400, 200, 100, 50, 0)  # characters for each step, tried in turn until the log fits
_ON_A_LINE = 100
_FOLLOW_UP = "The steps of a tester who was sent to try just what you are asked about:"

# A server that follows the schema ends a rambling reply at these lengths. From one that does not, more is taken.
Reason = Annotated[str, Field(min_length=1, json_schema_extra={"maxLength": 600})]
CitedSteps = Annotated[list[StrictInt], Field(min_length=1, json_schema_extra={"maxItems": 16})]


class PromptLimits(Record):
    """Of one request to a judge, apart from its instructions."""

    characters: int = Field(60_000, ge=2000)
    screenshots: int = Field(8, ge=0)


def fitted(lines: Sequence[str], limit: int) -> list[str]:
    """The first lines, and a word about those that do not fit."""
    used = 0
    for count, line in enumerate(lines):
        if (used := used + len(line) + 1) > limit:
            return [*lines[:count], f"({len(lines) - count} more are left out)"]
    return list(lines)


def request_of(task: Task, limit: int) -> str:
    return f"The request that the app was built for:\n{blockquote(task.prompt, limit)}" if task.prompt else ""


class TraceSummary:
    """Of one episode, or else of the whole trace apart from its follow-ups."""

    def __init__(self, trace: Trace, evidence: Evidence, episode: str | None = None) -> None:
        def shown(name: str) -> bool:
            return name == episode if episode else not followed_up(name)

        self.steps = {step.step: step for step in trace.steps if shown(step.episode)}
        self.is_follow_up = bool(episode and followed_up(episode))
        self._episodes = [played for played in trace.episodes if shown(played.episode)]
        self._findings = [finding for finding in trace.findings if not episode or finding.step in self.steps]
        self._trace = trace
        self._evidence = evidence
        self._pages: dict[str, list[str]] = {}

    def for_criterion(self, criterion_id: str) -> "TraceSummary":
        """The criterion's last follow-up, or else this summary."""
        names = (step.episode for step in reversed(self._trace.steps) if followed_up(step.episode) == criterion_id)
        return TraceSummary(self._trace, self._evidence, name) if (name := next(names, None)) else self

    @property
    def broke_down(self) -> bool:
        """Whether an agent kept failing, so that what the steps do not show proves nothing."""
        return any(episode.flagged for episode in self._episodes)

    @property
    def blank_at(self) -> int | None:
        """The step at which the page was found to be blank, and so not worth a call."""
        return next((finding.step for finding in self._findings if finding.kind == BLANK_PAGE.name), None)

    @cached_property
    def first_page(self) -> TraceStep | None:
        """An outline goes before HTML, which does not say what a style sheet hides."""
        kept = [each for each in self.steps.values() if each.dom]
        loads = (each for each in kept if each.action == "load" and not is_html(self._evidence(each.dom or "")))
        return next(loads, kept[0] if kept else None)

    def log(self, limit: int, start: int = 0) -> tuple[str, set[int]]:
        """A line for each step from `start`, and the steps that found room."""
        steps = [each for each in self.steps.values() if each.step >= start]
        title = _FOLLOW_UP if self.is_follow_up else "The steps:"
        for told in _CHANGES_TOLD:
            lines = [self._line(each, told) for each in steps]
            if (kept := fitted(lines, limit)) == lines:
                return "\n".join([title, *lines]), {each.step for each in steps}
        return "\n".join([title, *kept]), {each.step for each in steps[: len(kept) - 1]}

    def step(self, number: int, limit: int) -> str:
        messages = (f"{each.kind}: {each.text}" for each in self._trace.logs if each.step == number)
        parts = {"What came (+) and went (-)": self._changes.get(number), "Console and dialogs": list(messages)}
        told = (f"{title}:\n{blockquote(chr(10).join(lines), limit // 2)}" for title, lines in parts.items() if lines)
        return "\n".join([f"Step {self._line(self.steps[number], 0)}", *told])

    def page(self, number: int, limit: int) -> str:
        name = self.steps[number].dom or ""
        return f"The page after step {number}:\n{blockquote(chr(10).join(self._page(name)), limit)}"

    def screenshot(self, number: int) -> bytes:
        return self._evidence(self.steps[number].screenshot or "")

    def faults(self, limit: int) -> tuple[str, set[int]]:
        """What was found by rule and whether the exploration stopped short, and the steps that this names."""
        found = [(each.last_step, "the explorer broke down here") for each in self._episodes if each.flagged]
        found += [
            (each.step, f"{each.kind} {quote_line(': '.join(filter(None, [each.element, each.detail])), 300)}")
            for each in self._findings
        ]
        lines = [f"step {step}: {what}" for step, what in found]
        kept = fitted(lines, limit)
        named = {step for (step, _), line, shown in zip(found, lines, kept, strict=False) if line == shown}
        return "\n".join(["Faults that the browser noticed (there may be others):", *(kept or ["none"])]), named

    def graph(self, limit: int) -> str:
        edges: dict[tuple[object, ...], TraceStep] = {}
        for each in self.steps.values():
            if each.previous_state and each.state and each.previous_state != each.state:
                edges.setdefault((each.previous_state, each.state, each.action, each.target), each)
        lines = [
            f"{self._states[each.previous_state]} -> {self._states[each.state]}: {_move(each)} (step {each.step})"
            for each in edges.values()
        ]
        return "\n".join(["The moves from one state to another:", *fitted(lines or ["none"], limit)])

    def gallery(self, count: int) -> list[TraceStep]:
        """Steps whose screenshots differ: the keyframes first, and evenly spread where there are too many."""
        distinct: dict[str, TraceStep] = {}
        for each in sorted(self.steps.values(), key=lambda step: not step.keyframe):
            if each.screenshot:
                distinct.setdefault(each.screenshot, each)
        chosen: list[TraceStep] = []
        for keyframe in (True, False):
            some = [each for each in distinct.values() if each.keyframe == keyframe]
            room = min(count - len(chosen), len(some))
            chosen += (some[at * len(some) // room] for at in range(room))
        return sorted(chosen, key=lambda step: step.step)

    def _line(self, step: TraceStep, told: int) -> str:
        parts = [f"{step.step}. {_move(step)}"]
        if step.effect is not None:
            parts.append(f"changed {step.effect}" if step.effect else "NO EFFECT")
        if told and (changes := self._changes.get(step.step)):
            parts.append(quote_line(gist(changes), told))
        if step.state:
            parts.append(self._states[step.state])
        if kept := ["page"] * bool(step.dom) + ["screenshot"] * bool(step.screenshot):
            parts.append(f"[{', '.join(kept)}]")
        return " | ".join(parts)

    def _page(self, name: str) -> list[str]:
        if name not in self._pages:
            self._pages[name] = page_lines(self._evidence(name))
        return self._pages[name]

    @cached_property
    def _states(self) -> dict[str | None, str]:
        seen = (state for each in self.steps.values() for state in (each.previous_state, each.state) if state)
        return {state: f"S{number}" for number, state in enumerate(dict.fromkeys(seen), 1)}

    @cached_property
    def _changes(self) -> dict[int, list[str]]:
        """By step. Where a move with an effect left no snapshot, the next one cannot say which move did what."""
        changes: dict[int, list[str]] = {}
        last: str | None = None
        for each in self.steps.values():
            if last and each.dom and each.dom != last and each.action != "load":
                changes[each.step] = changed_lines(self._page(last), self._page(each.dom))
            last = each.dom or (None if each.effect or each.action == "load" else last)
        return changes


def _move(step: TraceStep) -> str:
    return " ".join([step.action, *(quote_line(each, _ON_A_LINE) for each in (step.target, step.detail) if each)])


def captions(steps: Iterable[TraceStep]) -> str:
    lines = [f"step {each.step}, after {_move(each)}" for each in steps]
    return "\n".join(["The screenshots, in order:", *lines]) if lines else ""


def require_shown(cited: Iterable[int], shown: Iterable[int]) -> None:
    if not (wanted := set(cited)):
        raise ValueError("steps must cite the evidence")
    if unseen := sorted(wanted - (known := set(shown))):
        raise ValueError(f"you were not shown step {unseen[0]}; those that you may cite are {sorted(known)[:120]}")
