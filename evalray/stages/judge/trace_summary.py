"""A stored trace, put into words for a judge. Every piece has a limit, and the page's own words are quoted."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated

from pydantic import Field, StrictInt

from evalray.core.record import Record
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, TraceStep
from evalray.interaction.observation import STRING
from evalray.stages.explore.agent.follow_up import followed_up
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.judge.messages import blockquote, quote_line
from evalray.stages.judge.snapshots import changed_lines, gist, is_html, page_lines

_CHANGE_LIMITS = (400, 200, 100, 50, 0)  # characters for each step, tried in turn until the log fits
_ON_A_LINE = 100
# A name such as `button "Delete" in "Milk"`, and keys such as `text="Tea" enter=true`, have their quotes already.
_NAME = re.compile(rf"[\w#.-]{{1,40}}( {STRING})?( in {STRING})?")
_KEYS = re.compile(rf"( ?[a-z_]+=({STRING}|[\w.-]{{1,20}}))+")
_ENTRIES = ("type", "fill", "select", "slide", "toggle")
_FOLLOW_UP = "The steps of a tester who was sent to try just what you are asked about:"

# A server that follows the schema ends a rambling reply at these lengths. From one that does not, more is taken.
Reason = Annotated[str, Field(min_length=1, json_schema_extra={"maxLength": 600})]
CitedSteps = Annotated[list[StrictInt], Field(min_length=1, json_schema_extra={"maxItems": 16})]


class PromptLimits(Record):
    """Of one request to a judge, apart from its instructions."""

    characters: int = Field(60_000, ge=2000)  # the most in one request to the judge, besides its instructions
    screenshots: int = Field(8, ge=0)  # the most in one request. With 0, a text-only model can judge, but not looks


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
        self.episodes = [played for played in trace.episodes if shown(played.episode)]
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
        return any(episode.flagged for episode in self.episodes)

    @property
    def blank_at(self) -> int | None:
        """The step at which the page was found to be blank, and so not worth a call."""
        return next((finding.step for finding in self._findings if finding.kind == BLANK_PAGE.name), None)

    @cached_property
    def first_page(self) -> TraceStep | None:
        """An outline goes before HTML, which does not say what a style sheet hides."""
        kept = [step for step in self.steps.values() if step.dom]
        loads = (step for step in kept if step.action == "load" and not is_html(self._evidence(step.dom or "")))
        return next(loads, kept[0] if kept else None)

    def log(self, limit: int, start: int = 0) -> tuple[str, set[int]]:
        """A line for each step from `start`, and the steps that found room."""
        steps = [step for step in self.steps.values() if step.step >= start]
        title = _FOLLOW_UP if self.is_follow_up else "The steps:"
        for change_limit in _CHANGE_LIMITS:
            lines = [self._line(step, change_limit) for step in steps]
            if (kept := fitted(lines, limit)) == lines:
                return "\n".join([title, *lines]), {step.step for step in steps}
        return "\n".join([title, *kept]), {step.step for step in steps[: len(kept) - 1]}

    def step(self, number: int, limit: int) -> str:
        messages = (f"{log.kind}: {log.text}" for log in self._trace.logs if log.step == number)
        parts = {"What came (+) and went (-)": self._changes.get(number), "Console and dialogs": list(messages)}
        sections = (
            f"{title}:\n{blockquote(chr(10).join(lines), limit // 2)}" for title, lines in parts.items() if lines
        )
        return "\n".join([f"Step {self._line(self.steps[number], 0)}", *sections])

    def page(self, number: int, limit: int) -> str:
        name = self.steps[number].dom or ""
        return f"The page after step {number}:\n{blockquote(chr(10).join(self._page(name)), limit)}"

    def screenshot(self, number: int) -> bytes:
        return self._evidence(self.steps[number].screenshot or "")

    def faults(self, limit: int) -> tuple[str, set[int]]:
        """What was found by rule and whether the exploration stopped short, and the steps that this names."""
        found = [(episode.last_step, "the explorer broke down here") for episode in self.episodes if episode.flagged]
        found += [
            (
                finding.step,
                f"{finding.kind} {quote_line(': '.join(filter(None, [finding.element, finding.detail])), 300)}",
            )
            for finding in self._findings
        ]
        lines = [f"step {step}: {what}" for step, what in found]
        kept = fitted(lines, limit)
        named = {step for (step, _), line, shown in zip(found, lines, kept, strict=False) if line == shown}
        return "\n".join(["Faults that the browser noticed (there may be others):", *(kept or ["none"])]), named

    def graph(self, limit: int) -> str:
        edges: dict[tuple[object, ...], TraceStep] = {}
        for step in self.steps.values():
            if step.previous_state and step.state and step.previous_state != step.state:
                edges.setdefault((step.previous_state, step.state, step.action, step.target), step)
        lines = [
            f"{self._states[step.previous_state]} -> {self._states[step.state]}: {_move(step)} (step {step.step})"
            for step in edges.values()
        ]
        return "\n".join(["The moves from one state to another:", *fitted(lines or ["none"], limit)])

    def gallery(self, count: int) -> list[TraceStep]:
        """Steps whose screenshots differ: the keyframes first, and evenly spread where there are too many."""
        distinct: dict[str, TraceStep] = {}
        for step in sorted(self.steps.values(), key=lambda step: not step.keyframe):
            if step.screenshot:
                distinct.setdefault(step.screenshot, step)
        chosen: list[TraceStep] = []
        for keyframe in (True, False):
            some = [item for item in distinct.values() if item.keyframe == keyframe]
            room = min(count - len(chosen), len(some))
            chosen += (some[at * len(some) // room] for at in range(room))
        return sorted(chosen, key=lambda step: step.step)

    def _line(self, step: TraceStep, change_limit: int) -> str:
        parts = [f"{step.step}. {_move(step)}"]
        if step.effect is not None:
            parts.append(_effect(step))
        if change_limit and (changes := self._changes.get(step.step)):
            parts.append(gist(changes, change_limit))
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
        seen = (state for step in self.steps.values() for state in (step.previous_state, step.state) if state)
        return {state: f"S{number}" for number, state in enumerate(dict.fromkeys(seen), 1)}

    @cached_property
    def _changes(self) -> dict[int, list[str]]:
        """By step. Where a move with an effect left no snapshot, the next one cannot say which move did what."""
        changes: dict[int, list[str]] = {}
        last: str | None = None
        for step in self.steps.values():
            if last and step.dom and step.dom != last and step.action != "load":
                changes[step.step] = changed_lines(self._page(last), self._page(step.dom))
            last = step.dom or (None if step.effect or step.action == "load" else last)
        return changes


def _move(step: TraceStep) -> str:
    target, (given, refusal) = step.outline_name or step.target or "", _given_and_refusal(step)
    parts = [
        step.action,
        target if not target or _NAME.fullmatch(target) else quote_line(target, _ON_A_LINE),
        given if not given or _KEYS.fullmatch(given) else quote_line(given, _ON_A_LINE),
        refusal and f"refused: {quote_line(refusal, _ON_A_LINE)}",
    ]
    return " ".join(filter(None, parts))


def _given_and_refusal(step: TraceStep) -> tuple[str, str]:
    detail = step.detail or ""
    keys = match[0] if (match := _KEYS.match(detail)) else ""
    rest = detail.removeprefix(keys).lstrip()
    return (keys, rest.removeprefix("refused: ")) if rest.startswith("refused: ") else (detail, "")


def _effect(step: TraceStep) -> str:
    if step.effect:
        return f"changed {step.effect}"
    ticks = step.action == "click" and (step.target or "").startswith(("checkbox", "radio"))
    entered = (ticks or step.action in _ENTRIES) and step.target and not _given_and_refusal(step)[1]
    return "entered, and nothing else changed" if entered else "NO EFFECT"


def captions(steps: Iterable[TraceStep]) -> str:
    lines = [f"step {step.step}, after {_move(step)}" for step in steps]
    return "\n".join(["The screenshots, in order:", *lines]) if lines else ""


def require_shown(cited: Iterable[int], shown: Iterable[int]) -> None:
    if not (wanted := set(cited)):
        raise ValueError("steps must cite the evidence")
    if unseen := sorted(wanted - (known := set(shown))):
        raise ValueError(f"you were not shown step {unseen[0]}; those that you may cite are {sorted(known)[:120]}")
