"""An agent's actions on fields and with keys."""

import base64
import io
import mimetypes
from typing import Literal

from PIL import Image
from pydantic import Field

from evalray.browser import inputs
from evalray.browser.cdp import Json
from evalray.browser.keys import key_events
from evalray.stages.explore.agent.action import Action, Hand, Refused
from evalray.stages.explore.probes import hands
from evalray.stages.explore.sight import Line, Observation

_KEY_GAP_MS = 50
_MAX_HOLD_MS = 5000
_NO_FIELDS = ("button", "link", "heading", "checkbox", "radio", "select", "canvas", "image", "file")
_PICTURES = {"image/png": "PNG", "image/jpeg": "JPEG", "image/gif": "GIF"}
_KEY_NAMES = {"Ctrl": "Control", "Cmd": "Meta", "Esc": "Escape", "Return": "Enter", "Del": "Delete"} | {
    side: f"Arrow{side}" for side in ("Left", "Right", "Up", "Down")
}


class Type(Action):
    """Replace a field's text. Dates are 2025-06-22, times 14:30, colours #ff8800. `enter` then presses Enter.
    Without an element, each character is pressed as a key, as a typing game needs."""

    move = "fill"
    do: Literal["type"]
    element: int | None = None
    text: str = Field(max_length=1000)
    enter: bool = False

    def target(self, sight: Observation) -> Line | None:
        if (line := super().target(sight)) and line.role in _NO_FIELDS:
            raise ValueError(f"{line.name} takes no text")
        return line

    async def perform(self, hand: Hand) -> None:
        if hand.node:
            reply = await hand.tab.call("steps.fill", {"selector": hand.node}, 0, self.text) or {}
            if "problem" in reply:
                raise Refused(reply["problem"])
            await (hands.write(hand.tab, self.text) if reply.get("typed") else hand.tab.react())
        else:
            for character in self.text:
                await inputs.press(hand.tab, character)
        if self.enter:
            await inputs.press(hand.tab, "Enter")

    def scripted(self, selector: str | None) -> list[Json] | None:
        enter = [{"action": "press_key", "key": "Enter"}] * self.enter
        return [{"action": "type", "selector": selector, "text": self.text}, *enter] if selector else None


class Select(Action):
    """Choose one of the `options` of a select. For any other menu, click it and then click the option."""

    move = "select"
    do: Literal["select"]
    element: int
    option: str = Field(max_length=600)

    def target(self, sight: Observation) -> Line | None:
        if (line := super().target(sight)) and "options" not in line.facts:
            raise ValueError(f"{line.name} lists no options. Click it, and then click the option that appears")
        return line

    async def perform(self, hand: Hand) -> None:
        if not await hand.tab.call("handling.choose", hand.node, " ".join(self.option.lower().split())):
            raise Refused("it has no such option that can be chosen")
        await hand.tab.react()

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "select_option", "selector": selector, "value": self.option}] if selector else None


class Slide(Action):
    """Set a slider to a value between its min and max."""

    move = "slide"
    do: Literal["slide"]
    element: int
    value: float

    async def perform(self, hand: Hand) -> None:
        if not await hand.tab.call("handling.slide", hand.node, self.value):
            raise Refused("it cannot be set to a value. Drag it, or press arrow keys on it")
        await hand.tab.react()

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "type", "selector": selector, "text": f"{self.value:.12g}"}] if selector else None


class Upload(Action):
    """Click an element that asks for a file, and give it one with this text. A .png or .jpg is a sample picture."""

    move = "click"
    do: Literal["upload"]
    element: int
    name: str = Field(min_length=1, max_length=100)
    text: str = Field("", max_length=1000)

    async def perform(self, hand: Hand) -> None:
        kind = mimetypes.MimeTypes().guess_type(self.name)[0] or ""
        content = io.BytesIO(self.text.encode())
        if kind in _PICTURES:
            ramp = Image.linear_gradient("L")
            Image.merge("RGB", (ramp, ramp.rotate(90), ramp.rotate(180))).save(content := io.BytesIO(), _PICTURES[kind])
        await hand.tab.call("handling.forgetChooser")
        await inputs.click(hand.tab, hand.point)
        data = base64.b64encode(content.getvalue()).decode()
        if not await hand.tab.call("handling.upload", hand.node, self.name, kind, data):
            raise Refused("the click asked for no file")
        await hand.tab.react()


class Press(Action):
    """Press a key such as Enter, Escape, Tab, Space, ArrowLeft, a or Control+z, on `element` or where the focus is."""

    move = "key"
    do: Literal["press"]
    key: str = Field(min_length=1, max_length=40)
    element: int | None = None
    times: int = Field(1, ge=1, le=50)
    hold_ms: int = Field(0, ge=0, le=_MAX_HOLD_MS)

    @property
    def _chord(self) -> str:
        names = (name[0].upper() + name[1:] if len(name) > 1 else name for name in self.key.split("+"))
        return "+".join(_KEY_NAMES.get(name, name) for name in names)

    def target(self, sight: Observation) -> Line | None:
        key_events(self._chord)
        if self.times * self.hold_ms > _MAX_HOLD_MS:
            raise ValueError(f"keys can be held for {_MAX_HOLD_MS} ms in all")
        return super().target(sight)

    async def perform(self, hand: Hand) -> None:
        tab = hand.tab
        if hand.node:
            await tab.call("reach.focus", hand.node)
        for done in range(self.times):
            if done:
                await tab.advance(_KEY_GAP_MS)
            await (inputs.press(tab, self._chord, self.hold_ms) if self.hold_ms else hands.press(tab, self._chord))

    def scripted(self, selector: str | None) -> list[Json] | None:
        focus = [{"action": "focus", "selector": selector}] if selector else []
        return [*focus, {"action": "press_key", "key": self._chord, "repeat": self.times}]
