"""What the page offers, and the moves that a person could make on it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from evalray.browser.tab import Tab
from evalray.core.record import Record
from evalray.interaction.actions.page import OPENING_MS

_SEARCH = re.compile(r"search|filter|搜索", re.I)
_SENDS = re.compile(
    r"submit|send|save|\badd\b|create|next|continue|log ?in|sign|register|book|calculat|convert|apply|"
    r"提交|发送|保存|添加|下一步|登录|注册|计算",
    re.I,
)
_CLOSES = re.compile(r'close|cancel|dismiss|\bback\b|关闭|取消|返回|"[\u00d7\u2715\u2716x]"', re.I)
_UNDOES = re.compile(
    r"reset|restart|clear|delete|remove|log ?out|sign ?out|stop|pause|quit|exit|new game|重置|清空|删除|退出|暂停|🗑",
    re.I,
)
_FIELD_KINDS = ("fill", "select", "slide", "toggle")


class Control(Record):
    path: str
    name: str
    label: str = ""
    kinds: tuple[str, ...] = ()
    group: str = ""
    inline: str | None = None  # its onclick attribute
    native: bool = False
    surface: bool = False  # a canvas or a board, on which the place of a click matters
    wrapper: bool = False  # it holds controls, and listens on their behalf
    current: bool = False
    opens_on_hover: bool = False
    submits: bool = False
    in_form: bool = False
    type: str = ""
    empty: bool = False
    options: tuple[int, ...] = ()
    chosen: int = 0
    href: str | None = None

    @cached_property
    def key(self) -> str:
        """A button that changes from Start to Pause is two controls; one that counts is the same."""
        worded = "click" in self.kinds and not (self.surface or self.wrapper)
        return f"{self.path} {re.sub(r'[0-9.,:]+', '', self.label) if worded else ''}"

    @property
    def sends(self) -> bool:
        return "click" in self.kinds and self.native and (self.submits or bool(_SENDS.search(self.label)))

    @property
    def leaves(self) -> bool:
        """Whether it is a link to another page of the app."""
        return bool(self.href) and not re.match(r"#|\w+:|//", self.href or "")

    @property
    def searches(self) -> bool:
        return "fill" in self.kinds and (self.type == "search" or bool(_SEARCH.search(self.name)))


class BadValue(Record):
    text: str
    element: str


class Survey(Record):
    controls: tuple[Control, ...] = ()
    gestures: tuple[str, ...] = ()  # what the window and the document listen for
    state: str = ""
    looping: bool = False
    timers: int = 0
    bad_values: tuple[BadValue, ...] = ()
    gated: str | None = None  # the password field of a sign-in form
    signing_in: bool = False
    countdown: bool = False
    content: bool = True  # whether there is anything but a background
    taken: tuple[str, ...] = ()  # the fields whose values the app has read since the last survey
    loop_died: bool = False
    below: float = 0  # how far the page scrolls


async def survey_page(tab: Tab) -> Survey:
    reply = await tab.call("controls.survey", list(tab.visit.app.files)) or {"controls": "[]"}
    return Survey.model_validate(reply | {"controls": json.loads(reply["controls"])})


@dataclass(frozen=True)
class Move:
    kind: str
    control: Control | None = None
    option: int | str = 0  # which option, spot or key

    @property
    def key(self) -> str:
        return f"{self.kind} {self.option} {self.control.key if self.control else ''}"

    @property
    def group(self) -> str:
        return f"{self.kind} {self.control.group}" if self.control and not self.control.surface else self.key

    @property
    def path(self) -> str | None:
        return self.control.path if self.control else None

    @property
    def is_field(self) -> bool:
        return self.kind in _FIELD_KINDS

    @property
    def is_gesture(self) -> bool:
        """A gesture that does nothing is no fault: nothing on the page promised that it would."""
        return not self.control or self.control.surface or not (self.kind == "click" or self.is_field)

    @property
    def is_long_wait(self) -> bool:
        return self.kind == "wait" and self.option != "briefly"

    @property
    def closes(self) -> bool:
        return self.kind == "click" and self.control is not None and bool(_CLOSES.search(self.control.name))

    @property
    def late(self) -> bool:
        """Whether it tends to take away what other moves need."""
        if not (control := self.control):
            return self.kind == "wait" or self.option in ("Escape", "p", "r")
        backdrop = control.wrapper and self.kind == "click"
        return (
            self.closes
            or backdrop
            or control.searches
            or control.current
            or (self.kind == "click" and bool(_UNDOES.search(control.name)))
        )


@dataclass(frozen=True)
class Played:
    """A move as it was made, with all that is needed to make it again."""

    move: Move
    turn: int  # how often it had been made before; later turns use other values
    ended_at: float  # page time


Route = tuple[Played, ...]  # since a fresh load


def end_of(route: Route) -> float:
    """The page time at which a replay of the route ends."""
    return route[-1].ended_at if route else OPENING_MS
