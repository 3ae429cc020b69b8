"""How to see a wrong result again: the steps from a fresh load, and what should hold after them."""

from typing import Literal

from evalray.core.record import Record


class UserStep(Record):
    """What a person does, in terms that find the control again after a fresh load."""

    action: Literal["click", "fill", "select", "press", "wait", "reload"]
    role: str | None = None
    name: str | None = None
    nth: int = 0  # among the visible controls with this role and name
    selector: str | None = None
    row: str | None = None  # the title of the list's row that holds the control
    value: str | None = None  # the text, option or key; for a click, the answer to a prompt that it may open
    wait_ms: int = 0  # page time from the action until its outcome was read

    def __str__(self) -> str:
        target = f'"{self.name}"' if self.name else f"`{' > '.join((self.selector or '').split(' > ')[-2:])}`"
        target += f' in "{self.row}"' if self.row and self.row not in (self.name or "") else ""
        if self.role == "slider" and self.action == "fill":
            return f"Move {target} to {self.value}"
        return {
            "click": f"Click {target}" + (f' and answer "{self.value}"' if self.value else ""),
            "fill": f'Type "{self.value}" into {target}' if self.value else f"Clear {target}",
            "select": f'Choose "{self.value}" in {target}',
            "press": f"Press {self.value}",
            "wait": f"Wait {self.wait_ms / 1000:g} s",
            "reload": "Reload the page",
        }[self.action]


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


class Reproduction(Record):
    """A finding's `reproduction`."""

    steps: tuple[UserStep, ...]
    before: int  # how many of the steps come before the first picture
    expected: str
    happened: str
    expectation: Expectation
