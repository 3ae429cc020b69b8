"""The wall-clock limit on one exploration. Time spent waiting for a model does not count."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from evalray.core.outcomes import HarnessFault
from evalray.models import Models


class OutOfTime(HarnessFault):
    """A slow app and a busy machine look the same on the wall clock, so the app is not blamed."""


@dataclass
class Deadline:
    seconds: float
    model_fault: HarnessFault | None = None  # the last that a model's call raised
    _timeout: asyncio.Timeout = field(init=False)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.seconds) as self._timeout:
                yield
        except TimeoutError:
            if self._timeout.expired():
                raise OutOfTime(
                    f"the app was not explored within {self.seconds:g} s: use a quieter machine, "
                    "or raise browser.app_deadline"
                ) from None
            raise

    def paused_for(self, models: Models) -> Models:
        """The same models. Every call of theirs goes through `cached`, so that is where the time stops."""

        async def cached(*args: Any, **options: Any) -> Any:
            now, due = asyncio.get_running_loop().time, self._timeout.when()
            left = None if due is None or self._timeout.expired() else due - now()
            if left is not None:
                self._timeout.reschedule(None)
            try:
                return await models.cached(*args, **options)
            except HarnessFault as fault:
                self.model_fault = fault
                raise
            finally:
                if left is not None:
                    self._timeout.reschedule(now() + left)

        return replace(models, cached=cached)
