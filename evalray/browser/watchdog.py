"""Decides when a page that does not answer has hung, and when the fault is ours or the machine's."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from evalray.browser.cdp import ProtocolError, Session
from evalray.browser.process import Browser
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.sandbox.silence import Silence

_WATCH_SECONDS = 0.25
_PATIENCE = 8  # deadlines: for drawing in software, for our own work, and for a page that gets no CPU
_GRACE = 0.1  # of a deadline, in which a page that only seemed to hang can answer


class Watchdog:
    def __init__(self, browser: Browser, session: Session) -> None:
        self.strict = False  # whether to tell our work from the app's, which costs a round trip each time
        self._session = session
        self._deadline = browser.settings.deadline
        self._running = Silence(lambda: browser.page_seconds)
        self._drawing = Silence(lambda: browser.drawing_seconds)
        self._ours = False

    def heard(self, *, ours: bool = False) -> None:
        """The page has answered. `ours` says whose code runs next."""
        self._ours = ours
        self._reset()

    @contextlib.asynccontextmanager
    async def own_work(self) -> AsyncIterator[None]:
        """Around commands that run none of the app's code. The page first proves that it has not hung already."""
        if not self.strict:
            yield
            return
        with contextlib.suppress(ProtocolError):  # it is between documents
            await self._session.send("Runtime.evaluate", expression="0")
        self.heard(ours=True)
        try:
            yield
        finally:
            self.heard()

    async def watch(self, awaited: Callable[[], set[object]]) -> Exception:
        """Returns what ends the page. `awaited` gives all that the page owes us at the moment."""
        waiting: set[object] = set()
        while not self._session.failure:
            await asyncio.sleep(_WATCH_SECONDS)
            before, waiting = waiting, awaited()
            if not before & waiting:
                self._reset()
            elif failure := self._verdict():
                return failure
        return self._session.failure

    def _reset(self) -> None:
        self._running.reset()
        self._drawing.reset()

    def _verdict(self) -> Exception | None:
        longest = self._deadline * _PATIENCE
        if self._drawing.worked > longest:
            return Unscorable(Outcome.APP_HUNG, f"the page drew for {longest:g} s of CPU time without answering")
        if self._ours and self._running.worked > longest:
            return HarnessFault(f"reading the page took more than {longest:g} s of CPU time")
        if not self._ours and self._running.worked > self._deadline:
            return Unscorable(Outcome.APP_HUNG, f"the page did not answer for {self._deadline:g} s")
        if min(self._running.stalled, self._drawing.stalled) > longest:
            return HarnessFault(f"the browser neither answered nor worked for {longest:g} s")
        return None

    async def is_responsive(self) -> bool:
        """For a page that seems to have hung: its CPU time may be a worker's, and the lost answer our fault."""
        if self._running.worked <= self._deadline:
            return False  # it hangs in drawing, which leaves its scripts free to answer
        reply = self._session.send("Runtime.evaluate", expression="0")
        self._reset()
        while not (await asyncio.wait([reply], timeout=_WATCH_SECONDS))[0]:
            if self._running.worked > self._deadline * _GRACE or self._running.stalled > self._deadline:
                return False
        return not reply.exception()
