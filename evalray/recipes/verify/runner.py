"""Carrying out written tests, each from a fresh start, with no model."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import JsonValue, ValidationError

from evalray.exploring import (
    ActionResult,
    Activity,
    Episode,
    Line,
    Observation,
    PageObserver,
    Tab,
    Trace,
    act,
    actions,
    open_app,
    quoted,
    read_choice,
    record,
)
from evalray.judging import Models, Task
from evalray.recipes import clipped
from evalray.recipes.verify.expectations import failure, text_of_element, text_of_page
from evalray.recipes.verify.language import STEP_KINDS, ElementQuery, Expect, Look
from evalray.recipes.verify.locating import NotOnPage, locate, rows_named
from evalray.recipes.verify.records import FoundElement, PerformedStep, RunResult, StoredTest, WrittenStep, WrittenTest
from evalray.recipes.verify.wording import FIELDS

_PATIENCE_MS = (1000, 2000)  # of page time, for what an app does after a pretended request
_TOAST_MS = 6000  # after which a toast is no longer in the way
_MOST_STEPS = 80
_MOST_CANDIDATES = 3
_ROLES = {"type": ("textbox",), "slide": ("slider",), "select": ("select", "combobox", "button", "clickable")}
_KEEP_STATE = ("reload", "restart")


class _Blocked(Exception):
    """The page did not let a step happen. The step is on record already."""


class RunTests(Activity):
    tests: dict[str, WrittenTest]  # by the name of the episode

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        return Trace(episodes=tuple([await _Run(tab, name, test).episode() for name, test in self.tests.items()]))


class _Run:
    def __init__(self, tab: Tab, name: str, test: WrittenTest) -> None:
        self._tab, self._name, self._test = tab, name, test
        self._observer = PageObserver(tab)
        self._performed: list[PerformedStep] = []
        self._page: Observation
        self._before: Observation | None = None  # the last action
        self._timed = False  # whether the test has chosen this moment, so that no more time may pass
        self._proves = False  # whether the last expectation was one that the last action made true

    async def episode(self) -> Episode:
        journal = self._tab.visit.journal
        await open_app(self._tab)
        self._page = await self._observer.look()
        first = await record(self._tab, self._name, "load", outline=self._page.whole())
        result = await self._result()
        stored = StoredTest(**dict(self._test), performed=tuple(self._performed))
        span = {"first_step": first.step, "last_step": journal.step - 1}
        return Episode(episode=self._name, ended=result, test=stored.model_dump_json(exclude_defaults=True), **span)

    async def _result(self) -> RunResult:
        for written in self._test.steps:
            try:
                await self._step(written)
            except _Blocked:
                return "blocked"
            except (NotOnPage, ValueError) as error:
                given = {key: value for key, value in written.items() if key != "do"}
                await self._record(PerformedStep(do=str(written["do"]), given=given, problem=_problem(error)), True)
                return "blocked" if isinstance(error, NotOnPage) else "malformed"
        if any(step.problem for step in self._performed):
            return "failed"
        return "passed" if self._proves and all(step.do != "look" for step in self._performed) else "open"

    async def _step(self, written: WrittenStep) -> None:
        """Raises ValueError for a step that makes no sense on any page."""
        if len(self._performed) >= _MOST_STEPS:
            raise ValueError(f"a test can take {_MOST_STEPS} steps")
        if written["do"] == "fill":
            if not isinstance(values := written.get("values"), dict) or not values:
                raise ValueError("values must map the name of each field to its value")
            for name, value in values.items():
                await self._enter(ElementQuery(name=name), value)
            return
        queries = {key: ElementQuery.model_validate(written[key]) for key in ("element", "onto") if written.get(key)}
        choice = read_choice(written | dict.fromkeys(queries, 0), STEP_KINDS)
        if isinstance(choice, Expect):
            await self._expect(choice, queries.get("element"))
        elif isinstance(choice, Look):
            await self._look(choice)
        elif isinstance(choice, actions.Action):
            lines = await self._find(queries["element"], _ROLES.get(choice.do, ())) if "element" in queries else []
            if "onto" in queries:
                choice = choice.model_copy(update={"onto": locate(queries["onto"], self._page.lines)[0].id})
            await self._act(choice, lines)

    async def _enter(self, query: ElementQuery, value: JsonValue) -> None:
        lines = await self._find(query, FIELDS)
        if action := actions.entering(lines[0], value):
            await self._act(action, lines[:1])

    async def _act(self, action: actions.Action, lines: Sequence[Line]) -> None:
        """On the first of the lines that nothing covers."""
        if isinstance(action, actions.Select) and "options" not in lines[0].facts:
            await self._act(actions.Click(), lines)
            options = await self._find(ElementQuery(name=action.option, role="option"))
            await self._act(actions.Click(), options)
            return
        before = self._page
        result = await self._try(action, lines)
        if _covered(result) and any(line.toast for line in self._page.lines):
            await self._pause(_TOAST_MS)
            result = await self._try(
                action, [self._page.by_id[line.id] for line in lines if line.id in self._page.by_id] or lines
            )
        onto = before.by_id.get(getattr(action, "onto", None) or 0)
        self._page = await self._observer.look()
        self._timed = action.do == "wait"
        if action.do not in _KEEP_STATE:
            self._before = before
        performed = PerformedStep(
            do=action.do,
            element=result.line and FoundElement.of(result.line, result.selector),
            onto=onto and FoundElement.of(onto),
            given=action.model_dump(mode="json", exclude={"do", "element", "onto"}, exclude_defaults=True),
            problem=result.refusal,
        )
        await self._record(performed, bool(result.refusal), result)
        if result.refusal:
            raise _Blocked

    async def _try(self, action: actions.Action, lines: Sequence[Line]) -> ActionResult:
        aimed = [action.model_copy(update={"element": line.id}) for line in lines[:_MOST_CANDIDATES]] or [action]
        results = []
        for candidate in aimed:
            results.append(await act(self._tab, candidate, self._page))
            if not _covered(results[-1]):
                return results[-1]
        return results[0]

    async def _find(self, query: ElementQuery, roles: Sequence[str] = ()) -> list[Line]:
        for pause in _PATIENCE_MS:
            with suppress(NotOnPage):
                return locate(query, self._page.lines, roles)
            await self._pause(pause)
        with suppress(NotOnPage):
            return locate(query, self._page.lines, roles)
        if query.row:  # a row may have its controls only under the pointer
            await self._act(actions.Hover(), rows_named(query.row, self._page.lines)[:1])
        return locate(query, self._page.lines, roles)

    async def _expect(self, expect: Expect, query: ElementQuery | None) -> None:
        def problem_on(page: Observation) -> str | None:
            try:
                text = text_of_element(locate(query, page.lines)[0]) if query else text_of_page(page.lines)
            except NotOnPage as error:
                return str(error)
            return failure(expect, text)

        for pause in () if self._timed else _PATIENCE_MS:
            if problem_on(self._page):
                await self._pause(pause)
        line = locate(query, self._page.lines)[0] if query else None
        self._proves = self._before is None or problem_on(self._before) is not None
        given = expect.model_dump(mode="json", exclude={"do", "element"}, exclude_defaults=True)
        element = line and FoundElement.of(line)
        await self._record(
            PerformedStep(do="expect", element=element, given=given, problem=problem_on(self._page)), True
        )

    async def _look(self, look: Look) -> None:
        # A game would play on, but a chart in SVG is only easing into its place.
        playing = self._page.looping and any(line.role == "canvas" for line in self._page.lines)
        if not (self._timed or playing or self._before is None):
            await self._pause(sum(_PATIENCE_MS) // 2)
        await self._record(PerformedStep(do="look", given=look.model_dump(exclude={"do"}, exclude_defaults=True)), True)

    async def _pause(self, ms: float) -> None:
        await self._tab.advance(ms)
        self._page = await self._observer.look()

    async def _record(self, performed: PerformedStep, pictured: bool, result: ActionResult | None = None) -> None:
        self._performed.append(performed)
        given = " ".join(f"{key}={quoted(value)}" for key, value in performed.given.items())
        problem = performed.problem and f"{'failed' if performed.do == 'expect' else 'refused'}: {performed.problem}"
        await record(
            self._tab,
            self._name,
            performed.do,
            target=performed.element.described if performed.element else None,
            detail=" ".join(filter(None, [given, problem])),
            effect=result and result.effect,
            screenshot=await self._tab.screenshot() if pictured else None,
            outline="\n".join([self._page.whole(), *(result.notices if result else ())]),
        )


def _covered(result: ActionResult) -> bool:
    return (result.refusal or "").startswith(("in the way", "a pointer cannot"))


def _problem(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return clipped("; ".join(" ".join(map(str, [*found["loc"], found["msg"]])) for found in error.errors()), 200)
    return clipped(str(error), 200)
