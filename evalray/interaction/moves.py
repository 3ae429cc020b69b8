"""What the page offers, and the moves that a person could make on it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from pydantic import Field

from evalray.browser.tab import Tab
from evalray.core.record import Record
from evalray.interaction.actions.page import OPENING_MS

_SEARCH = re.compile(r"search|filter|搜索", re.I)
_SENDS = re.compile(
    r"submit|send|save|\badd\b|create|next|continue|log ?in|sign|register|book|calculat|convert|apply|"
    r"提交|发送|保存|添加|下一步|登录|注册|计算",
    re.I,
)
_CLOSES = re.compile(r'close|cancel|dismiss|\bback\b|关闭|取消|返回|"[\u00d7\u2715\u2716x]"| (x|arrow-left)$', re.I)
_STEPS_BACK = re.compile(r"\W*(prev(ious)?\b|上一步)", re.I)
_SIGNS_OUT = re.compile(r"(log|sign)[ -]?out|退出登录", re.I)
# A calendar's days have the class "rdp-button_reset", which only resets their style.
_UNDOES = re.compile(
    r"(?<!button_)reset|restart|clear|delete|remove|trash|stop|pause|quit|exit|new game|重置|清空|删除|退出|暂停|🗑",
    re.I,
)
_FIELD_KINDS = ("fill", "select", "slide", "toggle")

Handlers = dict[str, tuple[str, ...]]  # by kind of move, their texts, where they may all be a library's


class Control(Record):
    path: str
    name: str
    label: str = ""
    icon: str = ""
    role: str = ""
    kinds: tuple[str, ...] = ()
    handlers: Handlers = Field(default_factory=dict)
    group: str = ""
    sited: bool = False  # whether its group is a place in the source, and not a guess from its looks
    inline: str | None = None  # its onclick attribute
    native: bool = False
    surface: bool = False  # a canvas or a board, on which the place of a click matters
    wrapper: bool = False  # it holds controls, and listens on their behalf
    tile: bool = False  # one of several like boxes, such as a product's card
    in_menu: bool = False
    current: bool = False
    opens_on_hover: bool = False
    submits: bool = False
    minor: bool = False  # a button in a form that another button sends
    beside_field: bool = False
    chooses: bool = False  # a custom select, box or switch
    in_form: bool = False
    form: str = ""  # the path of the form or dialog around it
    awaited_by: str = ""  # the label of a disabled button there
    type: str = ""
    empty: bool = False
    options: tuple[int, ...] = ()
    chosen: int = 0
    href: str | None = None

    def __hash__(self) -> int:
        return hash(self.path)

    @cached_property
    def wording(self) -> str:
        """A button that changes from Start to Pause is two controls; one that counts is the same."""
        worded = "click" in self.kinds and self.role != "combobox" and (self.tile or not (self.surface or self.wrapper))
        return re.sub(r"[0-9.,:]+", "", self.label or self.icon) if worded else ""

    @cached_property
    def key(self) -> str:
        """An app with several views has different controls at one path."""
        return f"{self.path} {self.wording}{self.group if self.sited else ''}"

    @cached_property
    def sends(self) -> bool:
        button = "click" in self.kinds and self.native and not (self.chooses or self.leaves or self.role == "option")
        named = not self.minor and bool(_SENDS.search(f"{self.label} {self.icon}"))
        return button and (self.submits or self.beside_field or named)

    @cached_property
    def leaves(self) -> bool:
        """Whether it is a link to another page of the app."""
        return bool(self.href) and not re.match(r"#(?!/)|\w+:|//", self.href or "")

    @cached_property
    def searches(self) -> bool:
        return "fill" in self.kinds and (self.type == "search" or bool(_SEARCH.search(self.name)))

    @cached_property
    def closes(self) -> bool:
        return bool(_CLOSES.search(f"{self.name} {self.icon}"))

    @cached_property
    def undoes(self) -> bool:
        return bool(_UNDOES.search(f"{self.name} {self.icon}"))

    @cached_property
    def signs_out(self) -> bool:
        return bool(_SIGNS_OUT.search(f"{self.name} {self.icon}"))


class BadValue(Record):
    text: str
    element: str


class Survey(Record):
    controls: tuple[Control, ...] = ()
    gestures: tuple[str, ...] = ()  # what the window and the document listen for
    handlers: Handlers = Field(default_factory=dict)
    layers: int = 0  # the dialogs and menus that have switched off what is behind them
    address: str = ""
    settling_ms: float = 0  # until a dialog is in place, or a page that is at work has finished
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

    @cached_property
    def key(self) -> str:
        return f"{self.kind} {self.option} {self.control.key if self.control else ''}"

    @cached_property
    def group(self) -> str:
        alike = self.control and (self.control.tile or not self.control.surface)
        return f"{self.kind} {self.control.group}" if self.control and alike else self.key

    @cached_property
    def likeness(self) -> str:
        """Equal for moves that a person could not tell apart, such as Delete in two rows."""
        return f"{self.group} {self.option} {self.control.wording if self.control else ''}"

    @property
    def path(self) -> str | None:
        return self.control.path if self.control else None

    @property
    def is_field(self) -> bool:
        return self.kind in _FIELD_KINDS

    @property
    def is_gesture(self) -> bool:
        """A gesture that does nothing is no fault: nothing on the page promised that it would."""
        if self.kind == "hold":
            return not (self.control and self.control.native)
        return not self.control or self.control.surface or not (self.kind == "click" or self.is_field)

    @property
    def is_long_wait(self) -> bool:
        return self.kind == "wait" and self.option != "briefly"

    @property
    def closes(self) -> bool:
        return self.kind == "click" and self.control is not None and self.control.closes

    @property
    def undoes(self) -> bool:
        return self.kind == "click" and self.control is not None and self.control.undoes

    @property
    def signs_out(self) -> bool:
        return self.kind == "click" and self.control is not None and self.control.signs_out

    @property
    def sends(self) -> bool:
        """Whether it hands in what was typed: a form's button, or Enter in a field."""
        if not (control := self.control):
            return False
        return control.sends if self.kind == "click" else self.kind == "key" and "fill" in control.kinds

    @property
    def late(self) -> bool:
        """Whether it tends to take away what other moves need."""
        if not (control := self.control):
            return self.kind == "wait" or self.option in ("Escape", "p", "r")
        backdrop = control.wrapper and not control.tile and self.kind == "click"
        retreats = self.closes or self.undoes or self.signs_out or bool(_STEPS_BACK.match(control.label))
        return retreats or backdrop or control.searches or control.current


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
