"""Takes a law's steps in the tab, and reads the page after each."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from evalray.browser.budget import work_done
from evalray.browser.scripts import Script
from evalray.browser.tab import Tab
from evalray.core.reproductions import UserStep
from evalray.interaction import inputs
from evalray.interaction.actions.page import OPENING_MS
from evalray.interaction.scripts import HANDLING
from evalray.stages.explore.laws.reading.lists import titled_row
from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView

_SCRIPT = Script(__name__, "js/use.js", needs=(Script(__name__, "js/view.js"),))
_TARGET = "@law"
_LONGEST_MS = 2000
_TYPING_MS = 0  # nothing is waited for between the fields of a form
_WARM_UP_MS = 100
# Words that no app has of its own, so that each can be followed through the page.
_WORDS = ("Quillon", "Marzipan", "Vellum", "Tamarind", "Obsidian", "Juniper", "Halcyon", "Fennel", "Zircon", "Wombat")
_SECOND_WORDS = ("Brook", "Dune", "Glen", "Heath", "Knoll", "Marsh", "Ridge", "Thorn", "Vale", "Wold", "Yarrow")
# Work is counted in elements read. The rest is what steps, loads and page time cost beside that.
_WORK = {"step": 250, "load": 2500, "picture": 800, "ms in a frame loop": 0.5}
_APPS_WORK = 400_000  # as budget.py counts it


class CannotGoOn(Exception):
    """The control is gone, disabled or covered, or the work is used up. The law then has nothing to say."""


class PageUser:
    """Each step returns the view that it leads to, which is also `view`."""

    view: PageView

    def __init__(self, tab: Tab, on_step: Callable[[PageView], None] = lambda _: None) -> None:
        self.real_input = False  # mouse and keyboard, in place of events that are made in the page
        self.work = 0.0
        self.limit = float("inf")
        self.on_step = on_step
        self._tab = tab
        self._apps_work = work_done(tab)
        self._restless: frozenset[str] | None = None

    @property
    def is_spent(self) -> bool:
        """Whether its own work is used up, or the app has drawn and computed enough for it."""
        return self.work > self.limit or work_done(self._tab) - self._apps_work > _APPS_WORK

    async def click(self, control: Part, *, answer: str | None = None) -> PageView:
        """`answer` is for a prompt that the click may open."""
        return await self._take(self._step("click", control, answer))

    async def fill(self, field: Part, text: str, *, wait: bool = True) -> PageView:
        """Replace a field's text, or set a slider."""
        return await self._take(self._step("fill", field, text), _LONGEST_MS if wait else _TYPING_MS)

    async def options(self, menu: Part) -> list[str]:
        """Those of a select. Any other menu is opened to read them, and `choose` closes it."""
        if "options" in menu.facts:
            return [option for option in menu.facts["options"] if option]
        return [option.name for option in await self._listed(menu)]

    async def choose(self, menu: Part, option: str) -> PageView:
        if "options" in menu.facts:
            return await self._take(self._step("select", menu, option))
        for listed in await self._listed(menu):
            if listed.name == option:
                return await self.click(listed)
        raise CannotGoOn

    async def press(self, key: str) -> PageView:
        return await self._take(UserStep(action="press", value=key))

    async def wait(self, ms: int) -> PageView:
        return await self._take(UserStep(action="wait", wait_ms=ms))

    async def reload(self) -> PageView:
        """What the app has saved stays."""
        return await self._take(UserStep(action="reload"))

    async def rewind(self, view: PageView) -> PageView:
        """Load afresh and take the steps to an earlier view, to see what happens when something else is done."""
        return await self.replay(view.steps)

    async def picture(self) -> dict[str, object]:
        """A hash for each small part of the canvases and drawings."""
        self.work += _WORK["picture"]
        return dict(await self._call("picture") or {})

    async def thin_loops(self, name: str, kept: int) -> None:
        """End all but the newest of the loops with a name from `view.loops`, to see what the others do."""
        await self._call("thinLoops", name, kept)

    async def suggest(self, field: Part) -> str:
        """A value that suits the field."""
        return str(await self._call("suggest", self._find(self._step("fill", field, None)).facts["index"]) or "")

    def new_words(self) -> str:
        """Two words that have not been typed since the fresh load."""
        used = sum(is_made_up(step.value or "") for step in self.view.steps)
        return f"{_WORDS[used % len(_WORDS)]} {_SECOND_WORDS[used % len(_SECOND_WORDS)]}"

    async def replay(self, steps: Iterable[UserStep]) -> PageView:
        """Load afresh, and take the steps."""
        tab = self._tab
        self._spend(_WORK["load"])
        await tab.load()
        await tab.call("observe.watch", list(tab.visit.app.files))
        await tab.advance(_WARM_UP_MS)
        early = await self._read() if self._restless is None else None
        await tab.advance(OPENING_MS - _WARM_UP_MS)
        self.view = await self._read()
        if early:
            ticking = (old for old in early.root.pieces if (new := self.view.at(old)) and new.words != old.words)
            self._restless = frozenset(part.selector for part in ticking if re.search(r"\d", part.words))
        self.view.restless = self._restless or frozenset()
        self.work += _work_of_time(OPENING_MS, self.view)
        for step in steps:
            await self.repeat(step)
        return self.view

    async def repeat(self, step: UserStep) -> PageView:
        """Take a step of an earlier visit, and wait as long as then."""
        return await self._take(step, step.wait_ms - 1)

    async def _listed(self, menu: Part) -> list[Part]:
        if not any(control.role == "option" for control in self.view.controls):
            await self.click(menu)
        return [control for control in self.view.controls if control.role == "option"]

    def _step(self, action: str, control: Part, value: str | None) -> UserStep:
        """The control may be of an earlier view."""
        views = reversed(self.view.history())
        home = next((view for view in views if view.root.holds(control)), self.view)
        return UserStep.model_validate({"action": action, "value": value, **_address(control, home)})

    def _find(self, step: UserStep) -> Part:
        """By its place, if that still has its name. Else by its name, and else by its place alone."""
        placed = self.view.at(step.selector or "")
        namesakes = _namesakes(self.view, step.role, step.name)
        if placed not in namesakes and step.name and step.nth < len(namesakes):
            placed = namesakes[step.nth]
        if not placed or placed.role != step.role or not placed.usable:
            raise CannotGoOn
        return placed

    async def _take(self, step: UserStep, longest: float = _LONGEST_MS) -> PageView:
        tab, before = self._tab, self.view
        self._spend(_WORK["step"])
        target = self._find(step) if step.selector else None
        began, reports = tab.now, len(tab.page.reports)
        reading = await self._perform(step, target, longest)
        if not reading:
            await tab.advance(step.wait_ms if step.action == "wait" else OPENING_MS)
        after = self.view = await self._read(reading)
        after.messages = [text for kind, text in tab.page.reports[reports:] if kind == "dialog"]
        taken: dict[str, object] = {"wait_ms": round(tab.now - began)}
        if target:
            taken |= _address(target, before)
        if step.action == "click" and not any(text.startswith("prompt") for text in after.messages):
            taken["value"] = None
        after.steps = (*before.steps, step.model_copy(update=taken))
        after.previous, after.target, after.restless = before, target, before.restless
        self.work += _work_of_time(tab.now - began, after)
        self.on_step(after)
        return after

    async def _perform(self, step: UserStep, target: Part | None, longest: float) -> str | None:
        """Returns the reading of the page that follows, unless time must pass first."""
        tab, index = self._tab, target.facts["index"] if target else -1
        if step.action == "reload":
            self.work += _WORK["load"]
            await tab.call("handling.reload", script=HANDLING)
            await tab.react()
            await tab.call("observe.watch", list(tab.visit.app.files))
        if step.action in ("wait", "reload"):
            return None
        value: str | int | None = step.value
        if target and step.action == "select":
            if step.value not in target.facts["options"]:
                raise CannotGoOn
            value = target.facts["options"].index(step.value)
        if step.action == "select" or (target and not self.real_input):
            reading = await self._call("step", step.action, index, value, longest)
        else:
            reading = await self._give_input(step, index) and await self._call("settle", longest)
        if reading is False:
            raise CannotGoOn
        return None if tab.moved_on or not reading else str(reading)

    async def _give_input(self, step: UserStep, index: int) -> bool:
        tab, text = self._tab, step.value or ""
        if not (point := await self._call("aim", index, step.value if step.action == "click" else None)):
            return False
        if step.action == "click":
            await inputs.click(tab, (point[0], point[1]))
        elif step.action == "press":
            await inputs.press(tab, text)
        elif (entered := await tab.call("fields.enter", _TARGET, text, True) or {}).get("typed"):
            keyed = text[-1:].isascii() and text[-1:].isalnum()  # an app may listen to keys, and not to input
            if text[:-1] or not keyed:
                await inputs.insert_text(tab, text[:-1] if keyed else text)
            if keyed:
                await inputs.press(tab, text[-1])
        elif "problem" in entered:
            return False
        return True

    async def _read(self, reading: str | None = None) -> PageView:
        if not (reading := reading or await self._call("view")):
            raise CannotGoOn
        view = PageView(reading, self._tab.now)
        self.work += len(view.root.parts)
        return view

    def _spend(self, work: float) -> None:
        if self.work > self.limit:
            raise CannotGoOn
        self.work += work

    async def _call(self, function: str, *args: object) -> Any:
        return await self._tab.call(f"laws.{function}", *args, script=_SCRIPT)


def is_made_up(text: str) -> bool:
    """Whether it came from `new_words`."""
    return text.startswith(_WORDS)


def _namesakes(view: PageView, role: str | None, name: str | None) -> list[Part]:
    return [control for control in view.root.controls if control.role == role and control.name == name]


def _address(control: Part, view: PageView) -> dict[str, object]:
    namesakes = _namesakes(view, control.role, control.name)
    row = titled_row(control, view) if len(namesakes) > 1 and control.role != "searchbox" else None
    nth = namesakes.index(control) if control in namesakes else 0
    return {"role": control.role, "name": control.name, "nth": nth, "selector": control.selector, "row": row and row[0]}


def _work_of_time(ms: float, view: PageView) -> float:
    return ms * _WORK["ms in a frame loop"] * any(name.startswith("frame") for name in view.loops)
