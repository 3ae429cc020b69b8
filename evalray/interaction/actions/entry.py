"""Actions on fields and with keys."""

import base64
import io
import mimetypes
from dataclasses import replace
from typing import Literal

from PIL import Image
from pydantic import Field

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction import inputs
from evalray.interaction.actions.base import Action, Pace, Refused, Target
from evalray.interaction.keys import key_events
from evalray.interaction.observation import Line, Observation
from evalray.interaction.scripts import HANDLING

KEY_GAP_MS = 50
_MAX_HOLD_MS = 5000
_MAX_SLIDER_KEYS = 100
_NO_FIELDS = ("button", "link", "heading", "checkbox", "radio", "select", "canvas", "image", "file")
_PICTURES = {"image/png": "PNG", "image/jpeg": "JPEG", "image/gif": "GIF"}
_KEY_NAMES = {"Ctrl": "Control", "Cmd": "Meta", "Esc": "Escape", "Return": "Enter", "Del": "Delete"} | {
    side: f"Arrow{side}" for side in ("Left", "Right", "Up", "Down")
}


async def _press_each(tab: Tab, characters: str, pace: Pace) -> None:
    for character in characters:
        await inputs.press(tab, character)
        if pace.keystroke_ms:
            await tab.advance(pace.keystroke_ms)


async def _replace_selection(tab: Tab, text: str, pace: Pace) -> None:
    """Inserted text is quick, but an app that listens to keys, and not to input, needs a real one."""
    if pace.keystrokes == "all" and text:
        await _press_each(tab, text, pace)
    elif pace.keystrokes == "last" and text[-1:].isascii() and text[-1:].isalnum():
        await inputs.insert_text(tab, text[:-1])
        await inputs.press(tab, text[-1])
    else:
        await inputs.insert_text(tab, text)


class Type(Action):
    """Replace a field's text. Dates are 2025-06-22, times 14:30, colours #ff8800. `enter` then presses Enter.
    Without an element, each character is pressed as a key, as a typing game needs."""

    move = "fill"
    do: Literal["type"] = "type"
    element: int | None = None
    text: str = Field(max_length=1000)
    enter: bool = False

    def target(self, observation: Observation) -> Line | None:
        if (line := super().target(observation)) and line.role in _NO_FIELDS:
            raise ValueError(f"{line.name} takes no text")
        return line

    async def resolve(self, tab: Tab, target: Target, observation: Observation) -> Target:
        if target.node:
            reply = await tab.call("steps.field", {"node": target.node}, 0, self.text) or {}
            if "problem" in reply:
                raise Refused(reply["problem"])
        return target

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        if target.node:
            tab.visit.journal.typed.add(self.text.strip())
            reply = await tab.call("fields.enter", target.node, self.text, not pace.focus_scrolls) or {}
            if "problem" in reply:
                raise Refused(reply["problem"])
            await (_replace_selection(tab, self.text, pace) if reply.get("typed") else tab.react())
        else:
            await _press_each(tab, self.text, pace)
        if self.enter:
            await inputs.press(tab, "Enter")

    def scripted(self, selector: str | None) -> list[Json] | None:
        enter = [{"action": "press_key", "key": "Enter"}] if self.enter else []
        return [{"action": "type", "selector": selector, "text": self.text}, *enter] if selector else None


class Select(Action):
    """Choose one of the `options` of a select. For any other menu, click it and then click the option."""

    move = "select"
    do: Literal["select"] = "select"
    element: int
    option: str = Field(max_length=600)

    def target(self, observation: Observation) -> Line | None:
        if (line := super().target(observation)) and "options" not in line.facts:
            raise ValueError(f"{line.name} lists no options. Click it, and then click the option that appears")
        return line

    async def resolve(self, tab: Tab, target: Target, observation: Observation) -> Target:
        index = await tab.call("handling.option", target.node, " ".join(self.option.lower().split()), script=HANDLING)
        if index is None or index < 0:
            raise Refused("it has no such option that can be chosen")
        return replace(target, option=index)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await tab.call("fields.choose", target.node, target.option)
        await tab.react()

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "select_option", "selector": selector, "value": self.option}] if selector else None


class Slide(Action):
    """Set a slider to a value between its min and max."""

    move = "slide"
    do: Literal["slide"] = "slide"
    element: int
    value: float

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        if not await tab.call("handling.slide", target.node, self.value, script=HANDLING):
            await self._by_keys(tab, target.node)
        await tab.react()

    async def _by_keys(self, tab: Tab, node: str | None) -> None:
        """A slider that the app draws itself is taken as near as its keys go: by long steps, and then by short ones."""
        now = start = await tab.call("handling.sliderValue", node, script=HANDLING)
        await tab.call("reach.focus", node)
        for up, down in (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft")):
            rising = now is not None and now < self.value
            for _ in range(_MAX_SLIDER_KEYS):
                if now is None or now == self.value or (now < self.value) != rising:
                    break
                await inputs.press(tab, up if rising else down)
                before, now = now, await tab.call("handling.sliderValue", node, script=HANDLING)
                if now == before:
                    break
        if now == start != self.value:
            raise Refused("it cannot be set to a value. Drag it, or press arrow keys on it")

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "type", "selector": selector, "text": f"{self.value:.12g}"}] if selector else None


class Upload(Action):
    """Click an element that asks for a file, and give it one with this text. A .png or .jpg is a sample picture."""

    move = "click"
    do: Literal["upload"] = "upload"
    element: int
    name: str = Field(min_length=1, max_length=100)
    text: str = Field("", max_length=1000)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await tab.call("handling.forgetChooser", script=HANDLING)
        await inputs.click(tab, target.point)
        await self.give(tab, target)

    async def give(self, tab: Tab, target: Target) -> None:
        """To the field that has asked for a file, or else to the target."""
        kind = mimetypes.MimeTypes().guess_type(self.name)[0] or ""
        content = io.BytesIO(self.text.encode())
        if kind in _PICTURES:
            ramp = Image.linear_gradient("L")
            Image.merge("RGB", (ramp, ramp.rotate(90), ramp.rotate(180))).save(content := io.BytesIO(), _PICTURES[kind])
        data = base64.b64encode(content.getvalue()).decode()
        if not await tab.call("handling.upload", target.node, self.name, kind, data, script=HANDLING):
            raise Refused("the click asked for no file")
        await tab.react()


class Press(Action):
    """Press a key such as Enter, Escape, Tab, Space, ArrowLeft, a or Control+z, on `element` or where the focus is."""

    move = "key"
    do: Literal["press"] = "press"
    key: str = Field(min_length=1, max_length=40)
    element: int | None = None
    times: int = Field(1, ge=1, le=50)
    hold_ms: int = Field(0, ge=0, le=_MAX_HOLD_MS)

    @property
    def _chord(self) -> str:
        names = (name[0].upper() + name[1:] if len(name) > 1 else name for name in self.key.split("+"))
        return "+".join(_KEY_NAMES.get(name, name) for name in names)

    def target(self, observation: Observation) -> Line | None:
        key_events(self._chord)
        if self.times * self.hold_ms > _MAX_HOLD_MS:
            raise ValueError(f"keys can be held for {_MAX_HOLD_MS} ms in all")
        return super().target(observation)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        if target.node:
            await tab.call("reach.focus", target.node)
        for done in range(self.times):
            if done:
                await tab.advance(KEY_GAP_MS)
            looping = not self.hold_ms and pace.hold_in_loop_ms and await tab.call("observe.looping")
            await inputs.press(tab, self._chord, pace.hold_in_loop_ms if looping else self.hold_ms)

    def scripted(self, selector: str | None) -> list[Json] | None:
        focus = [{"action": "focus", "selector": selector}] if selector else []
        return [*focus, {"action": "press_key", "key": self._chord, "repeat": self.times}]
