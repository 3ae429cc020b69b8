"""The numbers that a page shows, and what it calls them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView

_NUMBER = re.compile(r"(?<![\d.:])(?:(?<![\w)])[-−])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?![\d:]\d|\d)")
_CLOCK = re.compile(r"(?<![\d:])(?:(\d+):)?(\d{1,3}):(\d\d)(\.\d+)?(?![\d:])(?! ?[AP]M)", re.I)
_SPELT_CLOCK = re.compile(r"(?:(\d+) ?(?:h\w*|小时|时),? ?)?(\d+) ?(?:m\w*|分钟?),? ?(\d+)(\.\d+)? ?(?:s|秒)")
_SECONDS = re.compile(
    r"\W*(?:(?:time(?:r| left| remaining| elapsed)?|elapsed(?: time)?|时间|用时)\W*\d+(?:\.\d+)? ?(?:s|sec\w*|秒)?"
    r"|\d+(?:\.\d+)? ?s? (?:time(?: left)?|elapsed))",
    re.I,
)
_LETTERS = re.compile(r"[^\W\d_]{2}")
_MONEY = re.compile(r"[$¥€£￥₹] ?$")


@dataclass(frozen=True)
class Figure:
    part: Part
    place: int  # among the numbers in the part's own text
    digits: str
    before: str  # the part's text on either side
    after: str

    @property
    def value(self) -> float:
        return float(self.digits.replace(",", "").replace("−", "-"))

    @property
    def is_money(self) -> bool:
        return bool(_MONEY.search(self.before) or re.match(r" ?(元|€|USD|yuan)", self.after))

    @property
    def is_percent(self) -> bool:
        return self.after.lstrip().startswith("%")

    @cached_property
    def label(self) -> str:
        """The nearest text that has a word in it, with the number itself."""
        around = (outer.text for outer in list(self.part.ancestors())[:3] if len(outer.text) <= 80)
        return next((text for text in around if _LETTERS.search(text)), self.part.words)

    def later(self, view: PageView) -> "Figure | None":
        """The same figure in another view, unless the words around it have changed."""
        part = view.at(self.part)
        if not part or wording(part.words) != wording(self.part.words):
            return None
        return next((figure for figure in figures_in(part) if figure.place == self.place), None)


def wording(text: str) -> str:
    """Without its numbers and plurals."""
    return re.sub(r"s\b|[\W\d]", "", text)


def figures_in(part: Part) -> list[Figure]:
    """Those in the part's own text."""
    text = part.words
    matches = _NUMBER.finditer(text) if len(text) <= 100 else ()
    return [Figure(part, at, each[0], text[: each.start()], text[each.end() :]) for at, each in enumerate(matches)]


def figures(within: PageView | Part) -> list[Figure]:
    return [figure for piece in within.pieces for figure in figures_in(piece)]


def changed_figures(before: PageView, after: PageView) -> list[tuple[Figure, Figure]]:
    """Each as it was and as it is. What was typed into a field is left out."""
    pieces = [old for old in before.pieces if not old.is_field and (new := after.at(old)) and new.words != old.words]
    pairs = [(old, old.later(after)) for piece in pieces for old in figures_in(piece)]
    return [(old, new) for old, new in pairs if new and new.digits != old.digits]


@lru_cache(16)
def clocks(view: PageView) -> dict[str, float]:
    """The seconds that each timer shows, by its selector."""
    found = {}
    for piece in view.root.pieces:
        if len(piece.words) <= 40 and (shown := _CLOCK.search(piece.words) or _SPELT_CLOCK.search(piece.words)):
            hours, minutes, seconds, fraction = (float(each or 0) for each in shown.groups())
            found[piece.selector] = 3600 * hours + 60 * minutes + seconds + fraction
        elif not piece.is_field and len(numbers := figures_in(piece)) == 1 and _SECONDS.fullmatch(numbers[0].label):
            found[piece.selector] = numbers[0].value
    return found


def tick_ms(view: PageView) -> int:
    """Long enough for the timers to change twice. Frames are dear, so timers with tenths get less."""
    fine = all(re.search(r"\d\.\d", (view.at(timer) or view.root).words) for timer in clocks(view))
    return 400 if fine else 2200
