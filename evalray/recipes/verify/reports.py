"""What happened in each run of a test, in words for the judge."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import partial

from evalray.exploring import Line, TraceStep, effect_in_words, quoted
from evalray.judging import Evidence
from evalray.recipes.verify.language import RESULT_STEPS
from evalray.recipes.verify.records import FinishedRun, PerformedStep
from evalray.recipes.verify.wording import StoredPage, briefly, only_in, within, worded

# Tried in turn until the reports fit: the characters of one text, of a page, and of what one action changed.
_DETAIL = ((160, 3000, 240), (100, 2000, 200), (70, 1400, 160), (50, 900, 100), (40, 500, 60))
_SHORTEST_REPEAT = 4  # lines
_ENTRIES = ("type", "select", "slide")
_MENU_PARTS = ("combobox", "listbox", "option")
_TOLD_OTHERWISE = ("", "dom", "style", "animation", "focus", "address", "scroll", "storage", "database", "download")
_RESULTS = {
    "failed": "An expectation failed.",
    "open": "No expectation failed, but a program cannot tell whether that proves the requirement.",
    "blocked": "It could not be carried out.",
    "malformed": "It is not well written, and shows nothing about the app.",
}


def reports(runs: Mapping[int, FinishedRun], evidence: Evidence, limit: int) -> dict[int, str]:
    """By the number that the judge knows each requirement by."""
    pages = {step.dom: StoredPage.read(evidence, step.dom or "") for run in runs.values() for step in run.steps}
    for detail in _DETAIL:
        teller = _Teller({digest: page for digest, page in pages.items() if page}, *detail)
        told = {number: "\n".join(teller.run(number, run)) for number, run in runs.items()}
        if sum(map(len, told.values())) <= limit:
            break
    return told


class _Teller:
    def __init__(self, pages: Mapping[str | None, StoredPage], width: int, page_limit: int, change_limit: int) -> None:
        self._pages = pages
        self._width, self._page_limit, self._change_limit = width, page_limit, change_limit
        self._shown: dict[str, list[str]] = {}  # the pages that this request has, by their label

    def run(self, number: int, run: FinishedRun) -> Iterator[str]:
        yield _RESULTS[run.episode.ended]
        pages = [self._pages[step.dom] for step in run.steps]
        for at, performed in enumerate(run.test.performed, 1):
            outcome = self._outcome(performed, run.steps[at], pages[at - 1], pages[at])
            yield f"{at}. {_step(performed)}" + (f" → {outcome}" if outcome else "")
            if performed.problem or performed.do == "look" or at == len(run.test.performed):
                yield f'Page {number}.{at} "{pages[at].address}": {self._page(f"{number}.{at}", pages[at], pages[0])}'
        if run.episode.ended in ("blocked", "malformed"):
            expected = [step for step in run.test.steps if step["do"] in RESULT_STEPS]
            yield f"It was to end with: {quoted(expected[-1])}"

    def _outcome(self, performed: PerformedStep, step: TraceStep, before: StoredPage, after: StoredPage) -> str:
        changes = self._changes(performed, before, after)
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
        silent = "no effect" if step.effect == "" else "no text changed"
        return "; ".join([*changes, *after.notices]) or ("" if _enters(performed) else silent)

    def _changes(self, performed: PerformedStep, before: StoredPage, after: StoredPage) -> list[str]:
        words = partial(worded, limit=self._width)
        came, went = only_in(after.lines, before.lines, words), only_in(before.lines, after.lines, words)
        if _enters(performed):  # the field's own lines say nothing new, unless it did not take the value
            given = {str(value) for value in performed.given.values()}
            came = [line for line in came if str(line.facts.get("value")) not in given or "invalid" in line.states]
            came = [line for line in came if line.role not in _MENU_PARTS]
            went = [line for line in went if "value" not in line.facts and line.role not in _MENU_PARTS]
        came.sort(key=lambda line: not line.toast)
        if after.address != before.address:
            return [f'page "{after.address}"', *([self._listed("+", came, self._change_limit // 2)] if came else [])]
        sides = (("+", came, self._change_limit), ("-", went, self._change_limit // 3))
        return [self._listed(sign, lines, limit) for sign, lines, limit in sides if lines]

    def _listed(self, sign: str, lines: Sequence[Line], limit: int) -> str:
        return f"{sign} {within(list(briefly(lines, self._width // 2)), limit)}"

    def _page(self, label: str, page: StoredPage, at_load: StoredPage) -> str:
        """Stretches that an earlier page of the request has are only named."""
        lines = _most_telling(
            list(briefly(page.lines, self._width)), set(briefly(at_load.lines, self._width)), self._page_limit
        )
        twin = max(self._shown, key=lambda other: len(set(lines) & set(self._shown[other])), default=None)
        self._shown[label] = lines
        if twin is None or not lines:
            return ", ".join(lines) or "nothing is shown"
        parts = []
        for change, _, _, start, end in SequenceMatcher(None, self._shown[twin], lines, autojunk=False).get_opcodes():
            repeats = change == "equal" and end - start >= _SHORTEST_REPEAT
            parts += [lines[start], f"(as on page {twin})", lines[end - 1]] if repeats else lines[start:end]
        return ", ".join(parts)


def _most_telling(lines: Sequence[str], at_load: set[str], limit: int) -> list[str]:
    """Of a page that is too long: first the lines near those that the test brought up. Each gap has its count."""
    new = [at for at, line in enumerate(lines) if line not in at_load]
    kept = set()
    for at in sorted(range(len(lines)), key=lambda at: (min((abs(at - other) for other in new), default=0) // 3, at)):
        if (limit := limit - len(lines[at]) - 2) < 0:
            break
        kept.add(at)
    told, gap = [], 0
    for at, line in enumerate([*lines, ""]):
        if at in kept or at == len(lines):
            told += [f"({gap} more lines)"] * bool(gap) + [line] * bool(line)
        gap = 0 if at in kept else gap + 1
    return told


def _enters(performed: PerformedStep) -> bool:
    return performed.do in _ENTRIES or (performed.element is not None and performed.element.role in _MENU_PARTS)


def _step(performed: PerformedStep) -> str:
    given = (f"{key}={quoted(value)}" for key, value in performed.given.items() if key != "picture")
    element, onto = (found.described if found else "" for found in (performed.element, performed.onto))
    return " ".join(filter(None, [performed.do, element, onto and f"onto {onto}", *given]))
