"""Runs a draft on the stored app: to see that it fails there, to shrink it, and to name its elements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from evalray.analysis.specs.writing import Draft, write
from evalray.assets import Assets
from evalray.browser.pool import BrowserPool
from evalray.browser.tab import Tab, Visit
from evalray.core.checks import SpecFile
from evalray.core.outcomes import Unscorable
from evalray.core.samples import App
from evalray.stages.explore.checks.specs import run_one

_MAX_TRIALS = 12  # to shrink one test
_LITERAL = re.compile(r"'(?:[^'\\\n]|\\.)*'|(?<=[( ])/(?:[^/\\\n]|\\.)+/[a-z]*")
_LOCATOR = re.compile(r"(?:(?:getBy\w+|locator|filter|first|nth|contentFrame)\([\w {}:,]*\)(?:\.|\Z))+")

Names = dict[str, str]


@dataclass(frozen=True)
class Spec:
    text: str
    lacking: str = ""  # why it is written as `test.fixme`


@dataclass(frozen=True)
class Trials:
    app: App
    pool: BrowserPool
    assets: Assets
    sandbox: bool

    async def spec(self, draft: Draft) -> Spec:
        """A test is on only if Playwright has given it the stored verdict."""
        lacking = "no assertion can be written for this"
        if draft.ending or draft.effect_of:
            try:
                async with self.pool.lease() as browser, Tab(Visit(browser, self.assets, self.app)) as tab:
                    if text := await self._confirmed(tab, draft):
                        return Spec(text)
                lacking = "Playwright does not see the same on the stored app"
            except Unscorable as end:
                lacking = end.reason
        return Spec(write(draft, self.pool.settings, {}, lacking).text, lacking)

    async def _confirmed(self, tab: Tab, draft: Draft) -> str | None:
        for tried in _shortest_first(draft):
            if (names := await self._trial(tab, tried, None)) is not None:
                break
        else:
            stricter = draft.stricter and replace(draft, ending=(draft.stricter,), stricter=None)
            return await self._confirmed(tab, stricter) if stricter else None
        if tried is draft and draft.shrinks:
            tried, names = await self._shrunk(tab, draft, names)
        if names and await self._trial(tab, tried, names) is None:
            names = {}
        return write(tried, self.pool.settings, names).text

    async def _shrunk(self, tab: Tab, draft: Draft, names: Names) -> tuple[Draft, Names]:
        """Ever shorter runs of steps are left out."""
        size, trials = len(draft.steps) // 2, 0
        while size:
            for end in range(len(draft.steps), 0, -size):
                shorter = replace(draft, steps=draft.steps[: max(0, end - size)] + draft.steps[end:])
                if not shorter.steps or (trials := trials + 1) > _MAX_TRIALS:
                    continue
                if (found := await self._trial(tab, shorter, None)) is not None:
                    draft, names = shorter, found
            size = min(size, len(draft.steps)) // 2
        return draft, names

    async def _trial(self, tab: Tab, draft: Draft, names: Names | None) -> Names | None:
        """The locators that Playwright would choose, or None if the test does not end as it should."""
        written = write(draft, self.pool.settings, names)
        spec = SpecFile(path="draft.spec.js", files={"draft.spec.js": written.text.encode()}, sandbox=self.sandbox)
        ended = await run_one(tab, spec, draft.short_title)
        if ended.status != ("failed" if draft.fails else "passed"):
            return None
        if draft.fails and not draft.fails_anywhere:
            lacks_element = "waiting for" in ended.error and "resolved to" not in ended.error  # as a sound app would
            if lacks_element or ended.line != written.assertion_line:
                return None
        return {number: f"page.{code}" for number, code in ended.notes.items() if _is_locator(code)}


def _shortest_first(draft: Draft) -> Iterator[Draft]:
    for count in range(min(3, len(draft.steps)) if draft.shrinks else 0):
        yield replace(draft, steps=draft.steps[len(draft.steps) - count :])
    yield draft


def _is_locator(code: str) -> bool:
    """It was made from the page's text, and goes into a file that the user will run."""
    return code.isprintable() and bool(_LOCATOR.fullmatch(_LITERAL.sub("", code)))
