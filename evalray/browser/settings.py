"""The `browser` group of the configuration."""

from typing import Literal

from pydantic import Field, JsonValue

from evalray.core.record import Record

VIEWPORT = (1280, 720)


class BrowserSettings(Record):
    executable: str | None = None
    clock: Literal["virtual", "real"] = "virtual"
    seed: int = 0
    timezone: str = "UTC"
    locale: str = "en-US"
    deadline: float = Field(15, gt=0)  # CPU seconds that a page may use without answering
    app_deadline: float = Field(600, gt=0)  # wall-clock seconds after which we give up, with no score
    memory_mb: int = Field(2048, ge=256)
    per_worker: int = Field(2, ge=1)
    recycle_after: int = Field(200, ge=1)
    visible: bool = False  # in a window, and slowly enough to watch

    @property
    def identity(self) -> JsonValue:
        """The settings that can change a result."""
        return self.model_dump(exclude={"executable", "app_deadline", "per_worker", "recycle_after", "visible"})
