"""What an error's text and stack say about whose fault it is."""

import re
from dataclasses import dataclass

from evalray.browser.journal import clipped
from evalray.browser.network import file_at
from evalray.core.samples import App

_FRAME = re.compile(r"^    at (?:async )?(?:.*? \()?(eval at )?(\S.*?):(\d+):(\d+)\)?$", re.MULTILINE)
# The engine's own words for code that is wrong, whatever its input. An app's `throw` has other words.
_WRONG_NAME = re.compile(
    r"ReferenceError: (?:\S+ is not defined|Cannot access '.*' before initialization)|TypeError: Assignment to constant"
)
_WRONG_VALUE = re.compile(
    r"TypeError: (?:Cannot (?:read|set) properties of|Cannot destructure|Cannot convert undefined or null"
    r"|.* is not (?:a function|a constructor|iterable)|Failed to execute .*: parameter \d is not of type)"
    r"|RangeError: Maximum call stack"
)
# A permission, a device or a connection that a person's browser may well have had.
_REFUSED = re.compile(
    r"NotAllowedError|AbortError: The (?:user|play\(\) request)|screen\.orientation\.lock\(\) is not available"
    r"|NotFoundError: .*(?:device|port|Bluetooth|cancelled)|InvalidStateError: .* on 'WebSocket'"
    r"|WebSocket closed without opened|\[vite\] failed to connect to websocket"
    r"|Cannot read properties of undefined \(reading '(?:requestDevice|requestPort)'\)"
)
_REMOVED = {
    "WebRTC": re.compile(r"RTCPeerConnection\S* is not (?:defined|a constructor)"),
    "WebTransport": re.compile(r"WebTransport is not (?:defined|a constructor)"),
    "WebGPU": re.compile(r"of null \(reading 'requestDevice'\)|\bWebGPU\b|No (?:appropriate )?GPU ?[Aa]dapter"),
}


@dataclass(frozen=True)
class Frame:
    """A place in a served file. The line counts from 1, and the column from 0."""

    file: str | None  # None if the app has no such file
    line: int
    column: int
    made_in_page: bool = False  # by `eval`, or by a compiler that runs in the page


def frame_at(app: App, url: str, line: int, column: int) -> Frame:
    return Frame(file_at(app, url), line, column, made_in_page="://" not in url)


def frames_in(app: App, stack: str) -> list[Frame]:
    """Innermost first."""
    return [
        frame_at(app, "" if evaluated else url, int(line), int(column) - 1)
        for evaluated, url, line, column in _FRAME.findall(stack)
    ]


def headline(stack: str) -> str:
    return clipped(stack.partition("\n    at ")[0])


def is_wrong_name(text: str) -> bool:
    return bool(_WRONG_NAME.match(text))


def is_mistake(text: str) -> bool:
    return is_wrong_name(text) or bool(_WRONG_VALUE.match(text))


def is_refusal(text: str) -> bool:
    return bool(_REFUSED.search(text))


def removed_feature(text: str) -> str | None:
    """The part of a browser that ours lacks, if the error is about one."""
    return next((name for name, words in _REMOVED.items() if words.search(text)), None)
