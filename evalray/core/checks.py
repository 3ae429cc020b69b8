"""The scripted checks that an app must pass."""

import base64
from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from evalray.core.record import Record

TEST_FAULT = "test_fault"  # the kind of log line that names a Playwright test with no verdict

StepName = Literal[
    "wait",
    "wait_for",
    "click",
    "click_text",
    "double_click",
    "check",
    "set_checked",
    "toggle",
    "select_option",
    "drag",
    "slide",
    "type",
    "type_keys",
    "upload",
    "wheel",
    "back",
    "reload",
    "scroll",
    "press_key",
    "hover",
    "focus",
    "contextmenu",
    "resize",
    "screenshot",
    "eval_js",
    "assert_js_value",
    "assert_text_contains",
    "assert_text_not_contains",
    "assert_count",
    "assert_visible",
    "assert_not_visible",
    "assert_attribute",
    "assert_style",
    "assert_screenshot_changed",
    "assert_screenshot_not_blank",
    "assert_semantic_html",
    "assert_a11y_basic",
    "assert_no_horizontal_scroll",
    "assert_console_clean",
]


class Anchor(Record):
    """One end of a drag.

    With a selector, `offset` counts from the top left of its first visible match, and no offset means
    the centre. Without one, `offset` is a point in the viewport.
    """

    selector: str = ""
    offset: tuple[float, float] | None = None


class Step(Record):
    """One action or assertion, in canonical form: readers fold each format's spellings into these fields."""

    action: StepName
    selector: str = ""
    text: str = ""  # type, type_keys and upload: the text; click_text and assert_text_*: a Python regular expression
    key: str = ""
    repeat: int = Field(1, ge=1)
    ms: int = Field(0, ge=0)  # wait; press_key: how long it is held; type_keys: the pause after each
    timeout: int = Field(5000, ge=0)
    width: int = 0
    height: int = 0
    start: Anchor | None = None
    end: Anchor | None = None  # a drag without an end moves by `delta`
    delta: tuple[float, float] = (0, 0)  # scroll, wheel and drag
    expression: str = ""
    name: str = ""  # the attribute, the style property or the uploaded file
    value: str = ""  # select_option and slide
    expected: JsonValue = None  # set_checked, assert_js_value, assert_attribute and assert_style
    gte: int | None = None
    lte: int | None = None
    eq: int | None = None
    threshold: float = Field(0.95, ge=0, le=1)
    tags: tuple[str, ...] = ()


class SpecFile(Record):
    """A task's Playwright test file."""

    path: str
    files: dict[str, bytes] = Field(repr=False)  # it, its baselines and what it names, by path in their folder
    faults: dict[str, str] = {}  # why a test, or the whole file, can give no verdict on any page
    sandbox: bool = True

    @property
    def lines(self) -> list[str]:
        return self.files[self.path].decode(errors="replace").split("\n")

    def line(self, number: int | None) -> str:
        return "".join(self.lines[number - 1 : number]).strip() if number else ""

    def packed(self) -> dict[str, object]:
        """As the runner takes it."""
        return {
            "spec": self.path,
            "files": {name: base64.b64encode(data).decode() for name, data in self.files.items()},
        }


class SpecTest(Record):
    """One test of a `SpecFile`."""

    titles: tuple[str, ...]  # of its groups, and then its own
    source: str = ""


class Check(Record):
    """It has steps, or else it is a Playwright test."""

    id: str
    name: str = ""
    weight: float = Field(1, ge=0, allow_inf_nan=False)
    steps: tuple[Step, ...] = ()
    test: SpecTest | None = Field(None, exclude_if=lambda test: test is None)

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if bool(self.steps) == bool(self.test):
            raise ValueError("a check needs at least one step")
        return self
