"""The one model of an exploration that reads the app's code. All that leaves here is a hint in plain words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from evalray.exploring import Agent, FileCoverage, Hint, TraceStep, quoted
from evalray.generating import PromptTooLong, Unanswered
from evalray.judging import Message, Model
from evalray.recipes import clipped, prompt

_MAX_HINT = 300
_MAX_LINE = 400
_AROUND = 8  # lines
_LAST_STEPS = 12
_SYNTAX = re.compile(r"`|=>|==|&&|\|\||[{}]|</?[a-z]+[ >]|[A-Za-z_]\((?!s\))|\[[\w-]+=|\w\.(?:[cm]?[jt]sx?|vue|css)\b")
_NAME = re.compile(r"\b[a-z]+[A-Z]\w*|\b[A-Za-z]+_\w+|(?<![\w.])[#.][A-Za-z][\w-]+|\b[A-Za-z]{2,}\.[A-Za-z]{2,}\w*")
_ADDRESS = re.compile(r"\S+@\S+|https?://\S+")


class _Advice(BaseModel):
    hint: str = Field(max_length=_MAX_HINT)


def require_plain_words(hint: str, source: str, page: str) -> None:
    """A word that looks like a name in code passes if the page shows it, or if the code does not have it."""
    if syntax := _SYNTAX.search(hint):
        raise ValueError(f"the hint holds code ({syntax[0]!r}). Use plain words")
    for name in _NAME.findall(_ADDRESS.sub("", hint)):
        if name.lstrip("#.") in source and name not in page:
            raise ValueError(f"{name!r} is a name from the code. Use the words that a user sees")


def unexecuted(source: Mapping[str, bytes], coverage: Sequence[FileCoverage], limit: int, turn: int) -> str:
    """The files that have code which has not run, or else as many excerpts as fit. Each turn starts further on."""
    files = {}
    for file in coverage:
        missed = {*file.lines_not_run, *(int(name.rpartition(":")[2]) for name in file.functions_not_run)}
        if missed and file.file in source:
            files[file.file] = re.split(r"\r\n?|\n", source[file.file].decode(errors="replace")), missed
    whole = [_listing(path, lines, missed, range(1, len(lines) + 1), limit) for path, (lines, missed) in files.items()]
    if sum(map(len, whole)) <= limit:
        return "\n\n".join(whole)
    excerpts = [
        clipped(_listing(path, lines, missed, span, _MAX_LINE), limit)
        for path, (lines, missed) in files.items()
        for span in _spans(missed, len(lines))
    ]
    pages: list[str] = []
    for excerpt in excerpts:
        if pages and len(pages[-1]) + len(excerpt) + 2 <= limit:
            pages[-1] += f"\n\n{excerpt}"
        else:
            pages.append(excerpt)
    return pages[turn % len(pages)] if pages else ""


def _spans(missed: set[int], length: int) -> list[range]:
    spans: list[range] = []
    for line in sorted(missed):
        start, stop = max(1, line - _AROUND), min(length, line + _AROUND) + 1
        if spans and start <= spans[-1].stop and len(spans[-1]) < 10 * _AROUND:
            start = spans.pop().start
        spans.append(range(start, stop))
    return spans


def _listing(path: str, lines: Sequence[str], missed: set[int], span: range, width: int) -> str:
    shown = ((number, lines[number - 1].strip()) for number in span)
    marked = (f"{'!' if number in missed else '>'} {clipped(text, width)}" for number, text in shown if text)
    return "\n".join([f"File {quoted(path)}, from line {span.start}:", *marked])


@dataclass
class Adviser:
    model: Model
    source: Mapping[str, bytes]
    context: int
    given: list[str] = field(default_factory=list)
    asked: int = 0
    unusable: int = 0

    async def __call__(self, coverage: Sequence[FileCoverage], steps: Sequence[TraceStep], page: str) -> Hint | None:
        """None if all the code has run, or if the adviser has nothing to say or cannot say it without code."""
        source = "\n".join(self.source.get(file.file, b"").decode(errors="replace") for file in coverage)
        while code := unexecuted(self.source, coverage, self.context * 2 // 3, self.asked):
            try:
                advice = await self.model.ask(
                    self._messages(code, steps, page),
                    _Advice,
                    role="adviser",
                    check=lambda advice: require_plain_words(advice.hint, source, page),
                )
            except PromptTooLong:
                if self.context <= Agent.least_context:
                    raise
                self.context = max(Agent.least_context, self.context // 2)
                continue
            except Unanswered:
                advice, self.unusable = _Advice(hint=""), self.unusable + 1
            self.asked += 1
            if text := " ".join(advice.hint.split()):
                self.given.append(text)
                return Hint(text)
            break
        return None

    def _messages(self, code: str, steps: Sequence[TraceStep], page: str) -> list[Message]:
        moves = [step for step in steps if step.action != "hint"][-_LAST_STEPS:]
        done = (quoted(clipped(" ".join(filter(None, [e.action, e.target, e.detail])), 100)) for e in moves)
        parts = {
            "The code": code,
            "The page now": clipped(page, self.context // 4),
            "The explorer's last steps": "\n".join(done),
            "Earlier hints": "\n".join(map(quoted, self.given[-_LAST_STEPS:])),
        }
        text = "\n\n".join(f"# {title}\n{body}" for title, body in parts.items() if body)
        return [Message(role="system", text=prompt(__name__, "adviser")), Message(role="user", text=text)]
