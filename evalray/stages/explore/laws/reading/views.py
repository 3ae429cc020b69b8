"""The page at one moment, and the steps that led there."""

import json
from collections import Counter, defaultdict
from functools import cached_property

from evalray.core.reproductions import UserStep
from evalray.stages.explore.laws.reading.parts import Part

_EMPTY = ["body", 1, {"index": -1}, []]


class PageView:
    """All that can be seen, or scrolled to."""

    def __init__(self, reading: str, time: float) -> None:
        read = json.loads(reading)
        self.root = Part(read["tree"] or _EMPTY, None)
        self.time = time
        self.whole: bool = read["whole"]  # False if the page has more elements than are read
        self.stored: str = read.get("stored", "")  # localStorage, as text
        self.address: str = read["address"]
        self.locked: bool = read["locked"]  # whether the page as a whole cannot be scrolled
        self.loops = Counter[str](read["loops"])  # waiting frame callbacks and intervals, by their code
        self.drawn: list[str] = read["drawn"]  # the texts last drawn on a canvas
        self.unseen: str = read.get("unseen", "")  # in a game, the text of screens that may come later
        self.fading: str = read.get("fading", "")  # transparent text, which may fade in as it is scrolled to
        self.dialog = next((part for part in self.root.parts if part.facts["index"] == read["dialog"] >= 0), None)
        # These are filled in by whoever took the step.
        self.steps: tuple[UserStep, ...] = ()
        self.previous: PageView | None = None
        self.target: Part | None = None  # of the last step, in the previous view
        self.messages: list[str] = []  # of the last step's alerts, confirmations and prompts
        self.restless: frozenset[str] = frozenset()  # the selectors of text that changes by itself

    @property
    def text(self) -> str:
        return self.root.text

    @cached_property
    def controls(self) -> list[Part]:
        """Those that can be used now."""
        return [control for control in self.root.controls if control.usable]

    def meant_to(self, *intents: str) -> list[Part]:
        return [control for control in self.controls if control.intent in intents]

    @cached_property
    def _by_selector(self) -> dict[str, Part]:
        return {part.selector: part for part in reversed(self.root.parts)}

    def at(self, part: Part | str) -> Part | None:
        """What has the place of a part of another view, or of this selector."""
        return self._by_selector.get(part if isinstance(part, str) else part.selector)

    @cached_property
    def kinds(self) -> dict[str, list[Part]]:
        kinds = defaultdict(list)
        for part in self.root.parts:
            kinds[part.kind].append(part)
        return dict(kinds)

    def like(self, part: Part) -> list[Part]:
        """All of the kind of a part of any view: for a row, the rows of its list."""
        return self.kinds.get(part.kind, [])

    @cached_property
    def pieces(self) -> list[Part]:
        """The parts with text of their own that does not change by itself."""
        return [part for part in self.root.pieces if part.selector not in self.restless]

    def new_since(self, earlier: "PageView") -> list[Part]:
        """The pieces whose text the earlier view had less often, or not at all."""
        now, then = (Counter((part.words, part.is_field) for part in view.pieces) for view in (self, earlier))
        candidates = [part for part in self.pieces if now[part.words, part.is_field] > then[part.words, part.is_field]]
        return [part for part in candidates if not ((old := earlier.at(part)) and old.words == part.words)]

    def behind_dialog(self) -> "PageView":
        """The last view that had no dialog, which may be this one."""
        return next((view for view in reversed(self.history()) if not view.dialog), self)

    def history(self) -> list["PageView"]:
        """The views since the fresh load, ending with this one."""
        views = [self]
        while views[-1].previous:
            views.append(views[-1].previous)
        return views[::-1]
