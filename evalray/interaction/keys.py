"""Key names, as Playwright spells them, to key events on a US keyboard."""

import string

from evalray.browser.cdp import Json

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Shift": 16,
    "Control": 17,
    "Alt": 18,
    "Pause": 19,
    "CapsLock": 20,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    "Meta": 91,
    "ContextMenu": 93,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
# code: (key code, character, character with Shift)
_PRINTING = {
    "Space": (32, " ", " "),
    **{f"Key{letter}": (ord(letter), letter.lower(), letter) for letter in string.ascii_uppercase},
    **{f"Digit{digit}": (48 + digit, str(digit), ")!@#$%^&*("[digit]) for digit in range(10)},
    "Semicolon": (186, ";", ":"),
    "Equal": (187, "=", "+"),
    "Comma": (188, ",", "<"),
    "Minus": (189, "-", "_"),
    "Period": (190, ".", ">"),
    "Slash": (191, "/", "?"),
    "Backquote": (192, "`", "~"),
    "BracketLeft": (219, "[", "{"),
    "Backslash": (220, "\\", "|"),
    "BracketRight": (221, "]", "}"),
    "Quote": (222, "'", '"'),
    **{f"Numpad{digit}": (96 + digit, str(digit), str(digit)) for digit in range(10)},
}
_ALIASES = {"ControlOrMeta": "Control", "NumpadEnter": "Enter", "\n": "Enter"} | {
    f"{name}{side}": name for name in _MODIFIERS for side in ("Left", "Right")
}


class UnknownKey(ValueError):
    """No key of the keyboard has this name."""


def _describe(name: str, modifiers: int) -> Json:
    if name in _NAMED:
        code = f"{name}Left" if name in _MODIFIERS else name
        return {
            "key": name,
            "code": code,
            "windowsVirtualKeyCode": _NAMED[name],
            "text": "\r" * (name == "Enter"),
        }
    for code, (number, plain, shifted) in _PRINTING.items():
        if name in (code, plain, shifted):
            key = name if name != code else shifted if modifiers & _MODIFIERS["Shift"] else plain
            return {"key": key, "code": code, "windowsVirtualKeyCode": number, "text": key}
    if len(name) == 1:
        return {"key": name, "text": name}
    raise UnknownKey(f"there is no key named {name!r}")


def key_events(chord: str) -> tuple[list[Json], list[Json]]:
    """The events that press a chord such as "Control+k", and those that release it."""
    *held, last = chord[:-1].split("+")
    downs: list[Json] = []
    ups: list[Json] = []
    modifiers = 0
    for spelling in (*held, last + chord[-1:]):
        name = _ALIASES.get(spelling, spelling)
        key = _describe(name, modifiers)
        ups.insert(0, {**key, "type": "keyUp", "text": "", "modifiers": modifiers})
        modifiers |= _MODIFIERS.get(name, 0)
        text = "" if modifiers & ~_MODIFIERS["Shift"] else key["text"]
        downs.append({**key, "type": "keyDown" if text else "rawKeyDown", "text": text, "modifiers": modifiers})
    return downs, ups
