"""The `browser` group of the configuration."""

from typing import Literal

from pydantic import Field, JsonValue

from evalray.core.record import Record

VIEWPORT = (1280, 720)


class BrowserSettings(Record):
    # Chromium. By default the headless shell, then a full browser, on PATH or in Playwright's cache.
    executable: str | None = None
    clock: Literal["virtual", "real"] = "virtual"  # the page's clock: `virtual` or `real`
    seed: int = 0  # of the page's random numbers; by default the run's `seed`
    timezone: str = "UTC"  # as the page sees it
    locale: str = "en-US"  # as the page sees it
    deadline: float = Field(15, gt=0)  # CPU seconds that a page may use without answering
    # Wall-clock seconds for one app, less waits for a model. Then it is a `harness_fault`.
    app_deadline: float = Field(600, gt=0)
    memory_mb: int = Field(2048, ge=256)  # a page that uses more has crashed
    per_worker: int = Field(2, ge=1)  # apps that a worker explores at once
    recycle_after: int = Field(200, ge=1)  # apps after which a browser is replaced, give or take a fifth
    visible: bool = False  # use a window, slowly enough to watch. It needs a full Chromium

    @property
    def identity(self) -> JsonValue:
        """The settings that can change a result."""
        return self.model_dump(exclude={"executable", "app_deadline", "per_worker", "recycle_after", "visible"})
