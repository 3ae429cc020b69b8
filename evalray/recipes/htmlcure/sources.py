"""An answer as files that can be shown and patched, and files as an answer again."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from evalray.generating import Answer, answer_text, fenced, find_app, is_under_reasoning, source_files
from evalray.recipes import Unscorable

_TOKEN = re.compile(r"\w++|\S")
_LOCK_FILES = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock")
_RUN = 4  # tokens


@dataclass(frozen=True)
class AppSources:
    texts: Mapping[str, str] = field(default_factory=dict)  # with LF line ends, as a model will quote them
    others: Mapping[str, bytes] = field(default_factory=dict)  # carried along unseen

    @classmethod
    def of(cls, answer: Answer | None) -> Self:
        """Empty where the answer holds no app."""
        try:
            files = source_files(answer) if answer else {}
        except Unscorable:
            files = {}
        return cls.from_files(files)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        texts = {}
        for path, body in files.items():
            with suppress(UnicodeDecodeError):
                if b"\0" not in body and not path.endswith(_LOCK_FILES):
                    texts[path] = body.decode().replace("\r\n", "\n")
        return cls(texts, {path: body for path, body in files.items() if path not in texts})

    @property
    def text(self) -> str:
        return "\n".join(self.texts.values())

    @property
    def ends_early(self) -> bool:
        """Whether it would count as cut off outside a code block."""
        with suppress(Unscorable):
            return find_app(self.answer(bare=True)).cut_off
        return False

    def answer(self, *, bare: bool = False) -> Answer:
        """As a model would have written it, which is what an export trains on. A `bare` page has no code block."""
        files = {path: text.encode() for path, text in self.texts.items()} | dict(self.others)
        if list(files) == list(self.texts) == ["index.html"]:
            for text in [self.text] * bare + [fenced(self.text, "html")]:
                if AppSources.of(page := Answer(text=text)).same_as(self):
                    return page
        return Answer(text=answer_text(files))

    def over(self, parent: "AppSources") -> "AppSources":
        """With all of the parent's files that it does not replace."""
        others = {path: body for path, body in parent.others.items() if path not in self.texts}
        return AppSources({**parent.texts, **self.texts}, {**others, **self.others})

    def beside(self, parent: "AppSources") -> "AppSources":
        """With those of the parent's files that it names and lacks, as a new page names the old script."""
        texts = dict(self.texts)
        while named := {
            path: text
            for path, text in parent.texts.items()
            if path not in texts and any(path.rpartition("/")[2] in text for text in texts.values())
        }:
            texts |= named
        return AppSources(texts).over(AppSources(others={**parent.others, **self.others}))

    def same_as(self, other: "AppSources") -> bool:
        trimmed = [{path: text.strip() for path, text in sources.texts.items()} for sources in (self, other)]
        return trimmed[0] == trimmed[1]

    def news(self, before: "AppSources") -> tuple[int, float]:
        """How many of its runs of tokens are not in `before`, and their share. Layout does not count."""
        runs = _runs(self.text)
        new = len(runs - _runs(before.text))
        return new, new / max(1, len(runs))


def _runs(text: str) -> set[tuple[str, ...]]:
    tokens = _TOKEN.findall(text)
    return set(zip(*(tokens[start:] for start in range(_RUN)), strict=False))


def whole_text(answer: Answer | None) -> str:
    """The answer as one text, though it was given as files."""
    if answer is None:
        return ""
    if is_under_reasoning(answer):
        return answer.reasoning or ""
    return AppSources.from_files(answer.files).answer(bare=True).text if answer.files else answer.text


def is_bare(answer: Answer | None) -> bool:
    """Whether its page stands outside any code block."""
    page = AppSources.of(answer).text.strip()
    return bool(page) and whole_text(answer).replace("\r\n", "\n").rstrip().endswith(page)
