"""Turns a tab's console messages and uncaught errors into log lines that point at the app's own source."""

import json
import re

from evalray.browser.cdp import Json, Session
from evalray.browser.journal import Journal, clipped
from evalray.browser.network import ORIGIN, file_at
from evalray.browser.origins import origin
from evalray.core.samples import App

_OWN_FRAME = re.compile(rf"({re.escape(ORIGIN)}/\S*?):(\d+):(\d+)")
_MAX_ERRORS = 1000


def _text(value: Json) -> str:
    shown = value.get("description") or value.get("value", value["type"])
    return shown if isinstance(shown, str) else json.dumps(shown)


def _headline(stack: str) -> str:
    return clipped(stack.partition("\n    at ")[0])


def _frames_in(stack: str) -> list[Json]:
    return [
        {"url": url, "lineNumber": int(line) - 1, "columnNumber": int(column) - 1}
        for url, line, column in _OWN_FRAME.findall(stack)
    ]


class Console:
    def __init__(self, session: Session, app: App, journal: Journal) -> None:
        self._app = app
        self._journal = journal
        self._thrown: dict[int, tuple[str, int | None]] = {}
        self.errors: list[str] = []  # since the load
        self.muted = False  # once we have changed the page, its errors are not the app's
        session.listeners |= {
            "Runtime.consoleAPICalled": self._on_message,
            "Runtime.exceptionThrown": self._on_exception,
            "Runtime.exceptionRevoked": self._on_revoked,
        }

    def _note(self, kind: str, text: str, file: str | None, line: int | None) -> None:
        if self.muted:
            return
        self._journal.log(kind, text, file, line)
        if kind in ("error", "assert", "exception") and len(self.errors) < _MAX_ERRORS and text not in self.errors:
            self.errors.append(text)

    def _on_message(self, event: Json) -> None:
        frames = event.get("stackTrace", {}).get("callFrames", [])
        error = next((_text(each) for each in event["args"] if each.get("subtype") == "error"), "")
        # A framework catches what the app's handlers and views throw, and only prints it.
        from_library = self._app.sources and event["type"] == "error" and frames and not self._own_line(frames[:1])[0]
        if from_library and (place := self._own_line(_frames_in(error)))[0]:
            self._note("exception", _headline(error), *place)
        else:
            self._note(event["type"], clipped(" ".join(map(_text, event["args"]))), *self._own_line(frames))

    def _on_exception(self, event: Json) -> None:
        details = event["exceptionDetails"]
        stack = _text(details["exception"]) if "exception" in details else details["text"]
        # The error's own stack comes first: a timer's error is reported from our clock, not where it arose.
        file, line = self._own_line([*_frames_in(stack), details, *details.get("stackTrace", {}).get("callFrames", [])])
        text = _headline(stack)
        self._thrown[details["exceptionId"]] = (text, line)
        self._note("exception", text, file, line)

    def _on_revoked(self, event: Json) -> None:
        """A rejected promise got its handler late."""
        if thrown := self._thrown.pop(event["exceptionId"], None):
            self._journal.retract("exception", *thrown)
            self.errors = [each for each in self.errors if each != thrown[0]]

    def _own_line(self, frames: list[Json]) -> tuple[str | None, int | None]:
        for frame in frames:
            file = file_at(self._app, frame.get("url", ""))
            if file and (place := origin(self._app, file, frame["lineNumber"] + 1, frame.get("columnNumber"))):
                return place
        return None, None
