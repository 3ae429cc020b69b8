"""The pictures that a graph of states lacks. They are drawn when it is opened, and kept only in memory."""

import asyncio
import threading
from contextlib import aclosing

from cachetools import LRUCache

from evalray.browser.cdp import ProtocolError
from evalray.core.keys import digest
from evalray.core.outcomes import HarnessFault, Unscorable, UsageError
from evalray.viewer.run import RunView, SampleKey

_SAMPLES_IN_MEMORY = 16


class Redrawing:
    """One sample at a time. A request for another ends the one that is being drawn."""

    def __init__(self) -> None:
        self._drawn = LRUCache[tuple[str | None, SampleKey], dict[int, bytes]](_SAMPLES_IN_MEMORY)
        self._jpegs: dict[str, bytes] = {}  # of those samples, by digest
        self._wanted: tuple[str | None, SampleKey] | None = None
        self._turn = threading.Lock()

    def digests(self, run: RunView, key: SampleKey) -> dict[int, str]:
        """By step."""
        sample = self._wanted = run.reader.run_id, key
        with self._turn:
            if sample not in self._drawn:
                self._drawn[sample] = asyncio.run(self._draw(run, key))
                self._jpegs = {digest(jpeg): jpeg for drawn in self._drawn.values() for jpeg in drawn.values()}
            return {step: digest(jpeg) for step, jpeg in self._drawn[sample].items()}

    def jpeg(self, name: str) -> bytes | None:
        return self._jpegs.get(name)

    def stop(self) -> None:
        self._wanted = None

    async def _draw(self, run: RunView, key: SampleKey) -> dict[int, bytes]:
        from evalray.analysis.state_pictures import redraw_states  # few visits need a browser's code

        drawn = {}
        try:
            async with aclosing(redraw_states(run.reader, key)) as pictures:
                async for step, jpeg in pictures:
                    if self._wanted != (run.reader.run_id, key):
                        raise UsageError("another sample's were asked for meanwhile")
                    if jpeg:
                        drawn[step] = jpeg
        except (UsageError, HarnessFault, Unscorable, ProtocolError) as error:
            raise UsageError(f"The other pictures could not be drawn: {str(error).removesuffix('.')}.") from error
        return drawn
