"""Warm browsers, each lent to one app at a time and replaced before it grows old.

Apps do not share a browser: its one drawing process would let a heavy page stall the others, and Chromium
crashes when two tabs step their frames at once.

Each app gets a new context, and its loads reuse one tab. Passing that tab on would save about 0.1 s, and let one app's
process and caches reach another's score.
"""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalray.browser.executable import find_executable
from evalray.browser.process import Browser
from evalray.browser.settings import BrowserSettings


class BrowserPool:
    def __init__(self, settings: BrowserSettings) -> None:
        self.settings = settings
        self.executable = find_executable(settings.executable, visible=settings.visible)
        self._slots = asyncio.Semaphore(settings.per_worker)
        self._turn = asyncio.Lock()
        self._idle: list[tuple[Browser, int]] = []  # each with the uses that it has left

    @asynccontextmanager
    async def lease(self, *, alone: bool = False) -> AsyncIterator[Browser]:
        """Borrow a browser. `alone` waits for the pool's other apps to finish, and gives a new one."""
        held = 0
        try:
            async with self._turn:
                while held < (self.settings.per_worker if alone else 1):
                    await self._slots.acquire()
                    held += 1
            if alone:
                await self.close()
            browser, uses = await self._take()
            try:
                yield browser
            except BaseException:
                uses = 0  # whatever went wrong may have been the browser
                raise
            finally:
                if uses > 1 and browser.alive and not alone:
                    self._idle.append((browser, uses - 1))
                else:
                    await browser.close()
        finally:
            for _ in range(held):
                self._slots.release()

    async def _take(self) -> tuple[Browser, int]:
        while self._idle:
            browser, uses = self._idle.pop()
            if browser.alive:
                return browser, uses
            await browser.close()
        browser = Browser(self.executable, self.settings)
        await browser.start()
        # With jitter, so that a cluster's browsers do not all restart together.
        return browser, round(self.settings.recycle_after * random.uniform(0.8, 1.2))

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(browser.close() for browser, _ in idle))
