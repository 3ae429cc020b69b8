"""What a law is, and what it says when an app breaks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

from evalray.core.record import Record
from evalray.core.stages import Stage
from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView, UserStep
from evalray.stages.explore.laws.tester import Tester


class Expectation(Record):
    """What would hold after the steps if the app were right, as an assertion that a test can make.

    shows, lacks   The visible text in `selector`, with what its fields hold, has `text` or does not
    count          `number` visible elements match `selector`
    looks          `selector` has the classes, text and ticks that it had after the first `number` steps
    changed        It does not
    still, moves   The picture of `selector` stays the same for `number` milliseconds, or does not
    ordered        The elements that match `selector` are in the order `text`: "ascending", "descending" or "either"
    total          The numbers in the elements that match `selector` add up to `number`
    draws, says    A canvas draws `text`; the last step's alert has it
    loops          At most `number` frame callbacks and intervals are waiting
    """

    that: Literal[
        "shows", "lacks", "count", "looks", "changed", "still", "moves", "ordered", "total", "draws", "says", "loops"
    ]
    selector: str = "body"
    text: str | None = None
    number: float | None = None


@dataclass(frozen=True)
class Violation:
    """`before` and `after` are pictured in the report, and the steps are those that led to `after`."""

    before: PageView
    after: PageView
    expected: str
    happened: str
    expectation: Expectation
    # A part of `before`. If it also changes when the page is left alone, the app is not accused.
    witness: Part | None = None


class Reproduction(Record):
    """A finding's `reproduction`."""

    steps: tuple[UserStep, ...]
    expected: str
    happened: str
    expectation: Expectation


class Law(Stage):
    """Something that holds for any app of a certain shape. It has `subjects` and `check`, or `watch`, or all three."""

    rank: ClassVar[int] = 50  # on one screen, laws that build things up go before those that take them away

    def subjects(self, view: PageView) -> Iterable[Part]:
        """The controls on which the law can be tried now. Of those that are alike, the first is."""
        return ()

    async def check(self, tester: Tester, subject: Part) -> Violation | None:
        """Try it. `subject` is a part of `tester.view`."""
        return None

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        """Judge a step that any law has taken."""
        return None


def all_like(part: Part) -> str:
    """A selector for the part and its like beside it."""
    look = part.kind.rpartition(".")[2]
    own = f"{part.tag}.{look}" if look.replace("-", "_").isidentifier() and look in part.classes else part.tag
    return f"{part.parent.selector} > {own}" if part.parent else own


def quote(text: str) -> str:
    return f'"{text if len(text) <= 60 else text[:59] + "…"}"'
