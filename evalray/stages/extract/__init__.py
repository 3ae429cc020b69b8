"""Find the app in a model's answer.

The app runs as it was written, with these exceptions and choices:

- Reasoning is never scored, unless a server filed the whole answer there.
- Of several drafts, the last that reaches `</html>` counts; else the last that the model closed; else the longest.
- A page that goes on in the next code block is joined, less any repeated lines.
- CSS and JavaScript blocks are served at the addresses that the page asks for. Others are linked by an added tag if
  they hold more code than the page has of that kind. Smaller ones are taken for excerpts.
- A fragment or an SVG gets a doctype. A page that was cut off runs as it is.
- Edits ("replace this function with...") are not applied.

Answers can be degenerate (megabytes of one character), so every pattern in this package takes linear time.
"""

import re

from evalray.core.finishes import model_finish
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.record import well_formed
from evalray.core.samples import Answer, App
from evalray.stages.extract.assembly import assemble
from evalray.stages.extract.bolt import answer_text, bolt_files, is_bolt
from evalray.stages.extract.continued import joined
from evalray.stages.extract.decoding import UNDECODED, is_undecoded
from evalray.stages.extract.frameworks import NeedsBuild
from evalray.stages.extract.listing import listed_files
from evalray.stages.extract.projects import Project, project_app
from evalray.stages.extract.reasoning import without_reasoning
from evalray.stages.extract.structured import structured_answer
from evalray.stages.extract.tagged import tagged_files

__all__ = [
    "Project",
    "answer_text",
    "extract_app",
    "find_app",
    "is_under_reasoning",
    "read_answer",
    "require_intact",
    "source_files",
]

_STOP_TOKEN = re.compile(r"(?:<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>|<end_of_turn>)\s*+\Z")


def extract_app(answer: Answer) -> App:
    """The app that needs no build. Raises `Unscorable` with `no_app` or `unsupported`."""
    given, cut_off = read_answer(answer)
    app = assemble(given) if isinstance(given, str) else project_app(given)
    return app.model_copy(update={"cut_off": True}) if cut_off else app


def find_app(answer: Answer) -> App | Project:
    """Raises `Unscorable` with `no_app` when there is none, and `unsupported` when we cannot run it."""
    try:
        return extract_app(answer)
    except NeedsBuild as need:
        files, cut_off = read_answer(answer)
        if isinstance(files, str):
            texts, is_cut = listed_files(files)
            files, cut_off = {path: text.encode() for path, text in texts.items()}, cut_off or is_cut
        return Project(files=dict(sorted(files.items())), cut_off=cut_off, needs=need.reason)


def source_files(answer: Answer) -> dict[str, bytes]:
    """The answer's own files by path, before any build. `answer_text` is the inverse."""
    given, _ = read_answer(answer)
    return dict(find_app(answer).files if isinstance(given, str) else given)


def is_under_reasoning(answer: Answer) -> bool:
    """A server that waits for the end of the reasoning files everything there when the model does not think."""
    return bool(answer.reasoning) and not (answer.files or answer.text.strip() or _ran_out(answer))


def require_intact(answer: Answer) -> None:
    """Raises `HarnessFault` if what we have is not what the model wrote."""
    if answer.error:
        raise HarnessFault(answer.error)
    if is_undecoded(answer.text or answer.reasoning or ""):
        raise HarnessFault(UNDECODED)


def _ran_out(answer: Answer) -> bool:
    return model_finish(answer.finish_reason) == "length"


def read_answer(answer: Answer) -> tuple[dict[str, bytes] | str, bool]:
    """Its files, or else its text; and whether it is known to be cut off."""
    if answer.files:
        return answer.files, _ran_out(answer)
    given = answer.reasoning if answer.reasoning and is_under_reasoning(answer) else answer.text
    text = without_reasoning(_STOP_TOKEN.sub("", well_formed(given)))
    if not text.strip():
        raise Unscorable(Outcome.NO_APP, "the answer is empty, or holds only reasoning")
    files, cut_off = bolt_files(text) if is_bolt(text) else _in_tool_format(text) or (joined(text), False)
    return files, cut_off or _ran_out(answer)


def _in_tool_format(text: str) -> tuple[dict[str, bytes] | str, bool] | None:
    """The tools that ask for these shapes start from a project of their own, which the answer may rightly use."""
    found = structured_answer(text) or tagged_files(text)
    if found and isinstance(files := found[0], dict):
        wants = any(b"@/components/ui/" in data for data in files.values())
        if wants and not any("components/ui/" in path for path in files):
            raise Unscorable(Outcome.UNSUPPORTED, "it imports @/components/ui from its tool's starter project")
    return found
