"""Turns a tab's console messages and errors into log lines that point at the app's own source."""

import json
import re
from collections.abc import Iterable

from evalray.browser import errors
from evalray.browser.cdp import Json, Session
from evalray.browser.errors import Frame
from evalray.browser.journal import CaughtError, Journal, clipped
from evalray.browser.origins import origin
from evalray.core.samples import App

_MAX_ERRORS = 1000
_MAX_PAUSES = 300  # a loop can throw in every frame
_STACK = re.compile(r"\w*Error\b.*\n    at ", re.DOTALL)
_OF_THE_NETWORK = re.compile(r"Failed to fetch(?! dynamically)|Network ?Error")
_LACKS_DATA = re.compile(r"undefined|null|JSON|is not iterable")
_OF_THE_DEVICE = re.compile(r"too many|exceed", re.IGNORECASE)


def _text(value: Json) -> str:
    shown = value.get("description") or value.get("value", value["type"])
    return shown if isinstance(shown, str) else json.dumps(shown)


class Console:
    def __init__(self, session: Session, app: App, journal: Journal) -> None:
        self._session = session
        self._app = app
        self._journal = journal
        self._uncaught: dict[int, tuple[str, int | None]] = {}
        self._pauses = 0
        self.errors: list[str] = []  # since the load, once for each line that throws it
        self._places: set[tuple[str, str | None, int | None]] = set()
        self._thrown: list[str] = []  # with the debugger on: the stack of each error, caught or not
        self.muted = False  # once we have changed the page, its errors are not the app's
        session.listeners |= {
            "Runtime.consoleAPICalled": self._on_message,
            "Runtime.exceptionThrown": self._on_exception,
            "Runtime.exceptionRevoked": self._on_revoked,
        }

    async def watch_throws(self) -> None:
        """Turn the debugger on for good. What the page logs from now on is a repeat, and is dropped."""
        self.muted = True
        send = self._session.send
        self._session.listeners["Debugger.paused"] = self._on_pause
        await send("Debugger.enable")
        await send("Debugger.setBlackboxPatterns", patterns=["^https://"])  # libraries
        await send("Debugger.setPauseOnExceptions", state="all")

    def take_thrown(self) -> list[CaughtError]:
        """The mistakes that the debugger has seen since the last call."""
        stacks, self._thrown = self._thrown, []
        return list(filter(None, map(self._as_mistake, dict.fromkeys(stacks))))

    def take_thrown_in_page(self) -> list[str]:
        """As `take_thrown`, for code that was compiled in the page, which has no file or line."""
        stacks, self._thrown = self._thrown, []
        innermost = ((stack, errors.frames_in(self._app, stack)[:1]) for stack in dict.fromkeys(stacks))
        return [errors.headline(stack) for stack, frames in innermost if frames and frames[0].made_in_page]

    def _on_pause(self, event: Json) -> None:
        self._pauses += 1
        self._thrown.append(str(event.get("data", {}).get("description", "")))
        if self._pauses == _MAX_PAUSES:
            self._session.send("Debugger.setSkipAllPauses", skip=True)
        self._session.send("Debugger.resume")

    def note_caught(self, stack: str) -> None:
        """An error that the page caught. Only the code around it can tell whether it is a fault."""
        if not self.muted and (caught := self._as_mistake(stack)):
            self._journal.add_caught(caught)

    def _as_mistake(self, stack: str) -> CaughtError | None:
        """None unless the engine threw it in the app's own code."""
        text, frames = errors.headline(stack), errors.frames_in(self._app, stack)
        if not frames or not errors.is_mistake(text) or self._is_refusal(text, in_promise=True):
            return None
        file, line = self._own_line(frames[:1])
        if file is None or line is None or errors.removed_feature(text):
            return None
        places = tuple((frame.file, frame.line, frame.column) for frame in frames if frame.file)
        return CaughtError(self._journal.step, text, file, line, places)

    def note_shader(self, report: str) -> None:
        """The compiler's message, and on a second line the shader's line that it cites."""
        if not _OF_THE_DEVICE.search(report):
            self._note("shader", clipped(report.strip()), None, None)

    def _note(self, kind: str, text: str, file: str | None, line: int | None) -> None:
        if self.muted:
            return
        self._journal.log(kind, text, file, line)
        is_new = text not in self.errors or (text, file, line) not in self._places
        if kind in ("error", "assert", "exception") and len(self.errors) < _MAX_ERRORS and is_new:
            self.errors.append(text)
            self._places.add((text, file, line))

    def forget_errors(self) -> None:
        self.errors.clear()
        self._places.clear()

    def _note_exception(self, text: str, file: str | None, line: int | None, *, in_promise: bool) -> None:
        if feature := errors.removed_feature(text):
            self._journal.request(feature, "Script", None, "unavailable", f"its browser has no {feature}")
        self._note("refused" if self._is_refusal(text, in_promise=in_promise) else "exception", text, file, line)

    def _is_refusal(self, text: str, *, in_promise: bool) -> bool:
        """Whether it comes of something that we refused. Code that awaited a refused request is left without data."""
        refused_at = self._journal.refused_at
        if errors.is_refusal(text) or (refused_at is not None and _OF_THE_NETWORK.search(text)):
            return True
        if refused_at != self._journal.step:
            return False
        return bool(_LACKS_DATA.search(text) if errors.is_mistake(text) else True) and (in_promise or "JSON" in text)

    def _on_message(self, event: Json) -> None:
        kind, values = event["type"], [_text(value) for value in event["args"]]
        called = event.get("stackTrace", {}).get("callFrames", [])
        callers = self._frames(
            frame for frame in called if frame["scriptId"] != called[0]["scriptId"]
        )  # the first is ours
        stack = next(filter(_STACK.match, values), "")
        if stack and kind in ("error", "warning") and self._is_only_printed(stack, callers):
            place = self._own_line(errors.frames_in(self._app, stack))
            self._note_exception(errors.headline(stack), *place, in_promise=True)
            return
        self.note_caught(stack)
        text = clipped(" ".join(values))
        refused = kind == "error" and self._is_refusal(text, in_promise=False)
        self._note("refused" if refused else kind, text, *self._own_line(self._frames(called)))

    def _is_only_printed(self, stack: str, callers: list[Frame]) -> bool:
        """A framework catches what the app's handlers and views throw, and prints it. A template has no file."""
        frames = errors.frames_in(self._app, stack)
        if not callers or callers[0].made_in_page or self._own_line(callers[:1])[0] or not frames:
            return False
        if errors.is_mistake(stack):
            return frames[0].made_in_page or bool(self._own_line(frames)[0])
        return frames[0].made_in_page or bool(self._own_line(frames[:1])[0]) or "Minified React error" in stack

    def _on_exception(self, event: Json) -> None:
        details = event["exceptionDetails"]
        stack = _text(details["exception"]) if "exception" in details else details["text"].removeprefix("Uncaught ")
        # The error's own stack comes first: a timer's error is reported from our clock, not where it arose.
        # `details` gives our scripts the page's address, so it serves only where no code ran, as in a syntax error.
        reported = self._frames(details.get("stackTrace", {}).get("callFrames") or [details])
        file, line = self._own_line([*errors.frames_in(self._app, stack), *reported])
        text = errors.headline(stack)
        self._uncaught[details["exceptionId"]] = (text, line)
        self._note_exception(text, file, line, in_promise="in promise" in details["text"])

    def _on_revoked(self, event: Json) -> None:
        """A rejected promise got its handler late."""
        if thrown := self._uncaught.pop(event["exceptionId"], None):
            self._journal.retract("exception", *thrown)
            self.errors[:] = [each for each in self.errors if each != thrown[0]]

    def _frames(self, reported: Iterable[Json]) -> list[Frame]:
        return [
            errors.frame_at(self._app, frame.get("url", ""), frame["lineNumber"] + 1, frame["columnNumber"])
            for frame in reported
        ]

    def _own_line(self, frames: list[Frame]) -> tuple[str | None, int | None]:
        for frame in frames:
            if frame.file and (place := origin(self._app, frame.file, frame.line, frame.column)):
                return place
        return None, None
