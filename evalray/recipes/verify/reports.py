"""What happened in each run of a test, in words for the judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from operator import eq

from evalray.exploring import Line, TraceStep, effect_in_words, quoted
from evalray.judging import Evidence
from evalray.recipes.verify.language import RESULT_STEPS
from evalray.recipes.verify.records import FinishedRun, PerformedStep
from evalray.recipes.verify.wording import StoredPage, briefly, only_in, within, worded


@dataclass(frozen=True)
class _Detail:
    """In characters."""

    text: int
    page: int  # apart from what an earlier page of the request has
    change: int  # of one action


# Tried in turn until the reports fit.
_DETAILS = (
    _Detail(160, 3000, 400),
    _Detail(120, 2000, 300),
    _Detail(100, 1500, 240),
    _Detail(80, 1100, 200),
    _Detail(70, 800, 160),
    _Detail(60, 600, 120),
    _Detail(50, 400, 80),
)
_SHORTEST_REPEAT = 4  # lines
_SHORTEST_OPENING = 3  # steps
_LINES_FOR_AN_ACTION = 4  # so far from the last change, a line is as telling as the change before that
_ENTRIES = ("type", "select", "slide")
_LAYERS = ("dialog", "alertdialog", "listbox", "menu")
_MENU_PARTS = ("combobox", "listbox", "option")
_TOLD_OTHERWISE = ("", "dom", "style", "animation", "focus", "address", "scroll", "storage", "database", "download")
_RESULTS = {
    "passed": "It passed.",
    "failed": "An expectation failed.",
    "open": "It ran to its end.",
    "blocked": "It could not be carried out.",
    "malformed": "It is not well written, and shows nothing about the app.",
}


def reports(runs: Mapping[int, FinishedRun], evidence: Evidence, limit: int) -> dict[int, str]:
    """By the number that the judge knows each requirement by."""
    pages = {step.dom: StoredPage.read(evidence, step.dom or "") for run in runs.values() for step in run.steps}
    for detail in _DETAILS:
        teller = _Teller({digest: page for digest, page in pages.items() if page}, detail)
        told = {number: "\n".join(teller.run(number, run)) for number, run in runs.items()}
        if sum(map(len, told.values())) <= limit:
            break
    return told


class _Teller:
    def __init__(self, pages: Mapping[str | None, StoredPage], detail: _Detail) -> None:
        self._pages, self._detail = pages, detail
        self._shown: dict[str, list[str | None]] = {}  # the pages that this request has, with None for a line left out
        self._outcomes: dict[tuple[str, str], str] = {}  # the step at which each was first told
        self._openings: dict[int, list[tuple[str, str | None]]] = {}  # each run's first actions, and their pages

    def run(self, number: int, run: FinishedRun) -> Iterator[str]:
        yield _RESULTS[run.episode.ended]
        pages = [self._pages[step.dom] for step in run.steps]
        shared, other = self._shared_opening(number, run)
        if shared:
            yield f"1 to {shared}. As for requirement {other}."
        for at, performed in list(enumerate(run.test.performed, 1))[shared:]:
            label, step, so_far = f"{number}.{at}", _step(performed), pages[: at + 1]
            outcome = self._outcome(performed, run.steps[at], so_far)
            if not performed.problem and len(outcome) > self._detail.text:
                first = self._outcomes.setdefault((step, outcome), label)
                outcome = outcome if first == label else f"as in {first}"
            yield f"{at}. {step}" + (f" → {outcome}" if outcome else "")
            if performed.problem or performed.do == "look" or at == len(run.test.performed):
                yield f'Page {label} "{pages[at].address}": {self._page(label, so_far)}'
        if run.episode.ended in ("blocked", "malformed"):
            expected = [step for step in run.test.steps if step["do"] in RESULT_STEPS]
            yield f"It was to end with: {quoted(expected[-1])}"

    def _shared_opening(self, number: int, run: FinishedRun) -> tuple[int, int]:
        """How many first steps an earlier run of the request had too, as for signing in, and its number."""
        actions = takewhile(lambda step: not step.problem and step.do not in RESULT_STEPS, run.test.performed[:-1])
        opening = [(_step(performed), step.dom) for performed, step in zip(actions, run.steps[1:], strict=False)]
        shared = {
            other: len(list(takewhile(bool, map(eq, opening, earlier)))) for other, earlier in self._openings.items()
        }
        self._openings[number] = opening
        other = max(shared, key=shared.__getitem__, default=0)
        return (shared[other], other) if shared.get(other, 0) >= _SHORTEST_OPENING else (0, 0)

    def _outcome(self, performed: PerformedStep, step: TraceStep, pages: Sequence[StoredPage]) -> str:
        changes = self._changes(performed, pages)
        if performed.problem and performed.do == "expect":
            return "; ".join([f"FAILED: {performed.problem}", *changes])
        if performed.problem:  # a refusal has the page's words, and any other problem has only the test's
            return "; ".join(
                [f"NOT DONE: {quoted(performed.problem) if performed.element else performed.problem}", *changes]
            )
        if performed.do in RESULT_STEPS:
            return "; ".join(["holds"] * (performed.do == "expect") + changes)
        if unseen := [channel for channel in (step.effect or "").split(",") if channel not in _TOLD_OTHERWISE]:
            changes.append(f"effect: {effect_in_words(unseen)}")
        if "scroll" in (step.effect or "").split(",") and not changes:
            changes.append("it scrolled")
        silent = "no effect" if step.effect == "" else "no text changed"
        return "; ".join([*changes, *pages[-1].notices]) or ("" if _enters(performed) else silent)

    def _changes(self, performed: PerformedStep, pages: Sequence[StoredPage]) -> list[str]:
        """Messages first, and then the words that the test has not seen before."""
        before, after, limit = pages[-2], pages[-1], self._detail.change
        came, went = _came_and_went(pages)
        if _enters(performed):  # the field's own lines say nothing new, unless it did not take the value
            given = {str(value) for value in performed.given.values()}
            came = [line for line in came if str(line.facts.get("value")) not in given or "invalid" in line.states]
            came = [line for line in came if line.role not in _MENU_PARTS and line.facts.get("type") != "password"]
            went = [line for line in went if "value" not in line.facts and line.role not in _MENU_PARTS]
        known, staying = {line.name for page in pages[:-1] for line in page.lines}, {line.name for line in after.lines}
        came.sort(key=lambda line: (not line.toast, line.name in known))
        went = [line for line in went if not line.toast and line.name not in {other.name for other in came}]
        went.sort(key=lambda line: line.name in staying)
        if after.address != before.address:
            return [f'page "{after.address}"', *([self._listed("+", came, limit // 2)] if came else [])]
        sides = (("+", came, limit), ("-", went, limit // 3))
        told = [self._listed(sign, lines, room) for sign, lines, room in sides if lines]
        texts, texts_before = ([line.text for line in page.lines] for page in (after, before))
        return told or ["the order changed"] * (texts != texts_before and sorted(texts) == sorted(texts_before))

    def _listed(self, sign: str, lines: Sequence[Line], limit: int) -> str:
        return f"{sign} {within(list(briefly(lines, self._detail.text * 2 // 3)), limit)}"

    def _page(self, label: str, pages: Sequence[StoredPage]) -> str:
        """The last of these. Stretches that an earlier page of the request has are only named, and take no room."""
        history = [list(briefly(page.lines, self._detail.text)) for page in pages]
        lines = history[-1]
        twin = max(self._shown, key=lambda other: len(set(lines) & set(self._shown[other])), default="")
        blocks = SequenceMatcher(None, self._shown.get(twin, []), lines, autojunk=False).get_matching_blocks()
        repeated = {at for _, start, size in blocks if size >= _SHORTEST_REPEAT for at in range(start, start + size)}
        named = {at for _, start, size in blocks for at in range(start + 1, start + size - 1)} & repeated
        kept, room = set(repeated), self._detail.page
        for at in _most_telling(history):
            if at not in kept and (room := room - len(lines[at]) - 2) >= 0:
                kept.add(at)
        self._shown[label] = [line if at in kept else None for at, line in enumerate(lines)]
        parts = []
        for (is_kept, is_named), stretch in groupby(range(len(lines)), key=lambda at: (at in kept, at in named)):
            told = [lines[at] for at in stretch]
            parts += [f"(as on page {twin})"] if is_named else told if is_kept else [f"({len(told)} more lines)"]
        return ", ".join(parts) or "nothing is shown"


def _came_and_went(pages: Sequence[StoredPage]) -> tuple[list[Line], list[Line]]:
    """By the last step. What lies behind a dialog or a menu loses its controls for that time, which is no news."""
    before, after = pages[-2].lines, pages[-1].lines
    at_load = {line.role for line in pages[0].lines}

    def layers(lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if line.role in _LAYERS and line.role not in at_load]

    if layers(after) and not layers(before):
        behind = {line.text for line in before}
        first = after.index(layers(after)[0])
        opened = [line for at, line in enumerate(after) if at >= first or line.text not in behind]
        return only_in(opened, before, _content), []
    closed = layers(before) if not layers(after) else []
    if closed:
        before = next(page.lines for page in reversed(pages[:-1]) if not layers(page.lines))
    return only_in(after, before, _content), [*closed, *only_in(before, after, _content)]


def _content(line: Line) -> str:
    """Without its place, which changes with each scroll."""
    return worded(line, 1000).partition(" box=[")[0] if "box" in line.facts else worded(line, 1000)


def _most_telling(history: Sequence[Sequence[str]]) -> list[int]:
    """The last page's lines by their place: first those at and around the latest changes."""
    lines, ages, changes = history[-1], dict[int, int](), 0
    for earlier in map(set, reversed(history[:-1])):
        new = [at for at, line in enumerate(lines) if at not in ages and line not in earlier]
        ages |= dict.fromkeys(new, changes)
        changes += bool(new)

    def remoteness(at: int) -> int:
        return min((abs(at - other) + _LINES_FOR_AN_ACTION * age for other, age in ages.items()), default=0)

    return sorted(range(len(lines)), key=lambda at: remoteness(at) // 2)


def _enters(performed: PerformedStep) -> bool:
    return performed.do in _ENTRIES or (performed.element is not None and performed.element.role in _MENU_PARTS)


def _step(performed: PerformedStep) -> str:
    given = (f"{key}={quoted(value)}" for key, value in performed.given.items() if key != "picture")
    element, onto = (found.described if found else "" for found in (performed.element, performed.onto))
    return " ".join(filter(None, [performed.do, element, onto and f"onto {onto}", *given]))
