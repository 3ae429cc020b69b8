"""What an app did and showed while it was used. None of it depends on the prompt."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from evalray.browser.executions import Executions
from evalray.browser.origins import mapped_script
from evalray.core.record import Record
from evalray.core.samples import App
from evalray.core.traces import TraceStep
from evalray.pipeline.rewards.attempt.live_code import LiveCode, ScriptRun, read_live_code
from evalray.pipeline.rewards.attempt.workings import Workings
from evalray.stages.instrument.compiled import utf16_length
from evalray.stages.instrument.sources import MAX_PARSED, CompiledInPage, own_sources
from evalray.stages.instrument.tally import positions_run

_SCRIPT = re.compile(r"<script\b[^<>]*+>(.*?)(?:</script|\Z)", re.DOTALL | re.IGNORECASE)
_DIRECTIVE = re.compile(r"""\s(?:x-|v-|@|:)[\w.:-]++="([^"]*+)\"""")
_HAS_DIRECTIVES = re.compile(r"<script[^<>]*(alpine|vue)", re.IGNORECASE)
_BINDS_A_FIELD = re.compile(rb"\b(?:[vx]-model|ng-?[mM]odel|vModelText|bind_value|bind:value)\b")


class Look(Record):
    """The elements that look alike."""

    texts: tuple[str, ...]
    names: tuple[str, ...]  # ids and classes, of those that paint something
    painted: bool = False  # whether they are parts of a picture


class Shown(Record):
    looks: tuple[Look, ...] = ()
    headings: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Conduct:
    code: LiveCode
    written: LiveCode | None  # where an error may have kept code from running: all that could have run
    shown: Shown
    labels: tuple[tuple[str, ...], ...]  # of the controls that responded, with those that responded alike joined
    moves: frozenset[str]  # those that had an effect
    effects: frozenset[str]
    workings: Workings
    binds_fields: bool  # a framework reads them for it

    @classmethod
    def of(
        cls,
        app: App,
        executions: Executions,
        steps: Sequence[TraceStep],
        outlines: Mapping[str, bytes],
        shown: Shown,
        *,
        threw: bool,
    ) -> Self:
        scripts = _bounded(_scripts(app, executions))
        worked = [step for step in steps if step.effect and step.effect != "validation"]
        labels = defaultdict(list)
        for step in worked:
            labels[step.action, step.effect].append(step.target or "")
        return cls(
            code=read_live_code(scripts),
            written=read_live_code([(text, None) for text, _ in scripts]) if threw else None,
            shown=shown,
            labels=tuple(tuple(dict.fromkeys(some)) for some in labels.values()),
            moves=frozenset(step.action for step in worked),
            effects=frozenset(channel for step in worked for channel in (step.effect or "").split(",")),
            workings=Workings.of(steps, outlines),
            binds_fields=any(map(_BINDS_A_FIELD.search, app.files.values())),
        )


def _scripts(app: App, executions: Executions) -> list[ScriptRun]:
    """Code that a library compiles in the page cannot be traced, so it is read as written."""
    pages = [body.decode(errors="replace") for path, body in app.files.items() if path.endswith((".html", ".htm"))]
    directives = [text for page in pages if _HAS_DIRECTIVES.search(page) for text in _DIRECTIVE.findall(page)]
    scripts: list[ScriptRun] = [(f"bind({text})", None) for text in dict.fromkeys(directives)]
    try:
        sources = {source.text: source.file for source in own_sources(app)}
    except CompiledInPage:
        files = [body.decode(errors="replace") for path, body in app.files.items() if path.endswith((".js", ".jsx"))]
        return [(text, None) for text in (*(text for page in pages for text in _SCRIPT.findall(page)), *files)]
    for text, file in sources.items():
        served = bundle.text if (bundle := mapped_script(app, file)) else text
        length = utf16_length(served)
        readings = executions.readings.get(served) or executions.by_length.get((file, length), set())
        scripts.append((text, None if executions.incomplete else positions_run(length, readings)))
    return scripts


def _bounded(scripts: Sequence[ScriptRun]) -> list[ScriptRun]:
    """Far less code than this earns all that code can. The blanks that stand for a bundle's libraries are free."""
    kept, room = [], MAX_PARSED // 4
    for text, ran in scripts:
        end = len(text)
        for word in re.finditer(r"\S+", text):
            if (room := room - len(word[0])) < 0:
                end = word.end() + room
                break
        kept.append((text[:end], ran))
        if room < 0:
            break
    return kept
