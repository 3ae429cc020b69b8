"""The canvas that takes most of the screen."""

from evalray.browser.tab import Tab
from evalray.core.record import Record
from evalray.stages.explore.play.scripts import SCENE

_MAX_TEXT = 300  # characters: a title and some counters


class MainCanvas(Record):
    element: str
    share: float  # of the screen
    shown_size: tuple[int, int]
    sized: bool  # whether the app gave it a width or a height in pixels of its own
    drawn: bool
    on_top: bool  # whether a click in its middle would reach it
    text_length: int  # of the whole page
    alone: bool  # whether all that could move on the page is in canvases that we can read

    @property
    def is_the_app(self) -> bool:
        return self.text_length <= _MAX_TEXT


async def main_canvas(tab: Tab) -> MainCanvas | None:
    reply = await tab.call("scene.main", script=SCENE)
    return MainCanvas.model_validate(reply) if reply else None
