"""Errors that a candidate silenced where it should have fixed their cause.

A guard or a `catch` can be the right fix, and a right fix can have no effect that we see. So it takes both
to be refused: a change that hides or skips the failing code, and no sign that anything now works.
"""

import re
from collections.abc import Iterator

from evalray.exploring import UNCAUGHT_ERROR, Finding
from evalray.recipes.htmlcure.behaviour import Behaviour
from evalray.recipes.htmlcure.fakes import count_writes
from evalray.recipes.htmlcure.refusal import RepairRefusal

_MUFFLER = re.compile(
    r"(?:\b(?:window|self|globalThis)\s*+\.|[;{}>\n]\s{0,40}+(?=on\w++\s*+=\s*+[^\s\"']))on(?:error|unhandledrejection)"
    r"\s*+=(?!=)(?s:.){0,300}?(?:\btrue\b|!0|preventDefault|return false)"
    r"|(?:\b(?:window|self|globalThis)\s*+\.|(?<![\w.]))addEventListener\(\s*+[\"'`](?:error|unhandledrejection)[\"'`]"
    r"(?s:.){0,300}?preventDefault"
    r"|\bconsole\s*+\.\s*+error\s*+=(?!=)"
)
_CATCH = re.compile(r"\bcatch\b")
_LOGS = re.compile(r"\bconsole\s*+\.\s*+error\b")
_GUARD = re.compile(r"\?\.|\btypeof\b|&&")
_NAMES_NOTHING = re.compile(r"is not (?:defined|a function|a constructor)|before initialization")
_MISTAKE = re.compile(r"TypeError|ReferenceError")  # as against bad input, for which a catch is the fix
_CATCH_BODY = re.compile(r"\s*+catch\s*+(?:\([^()]*+\))?\s*+\{\s*+([^\n{}]++)")
_VARIABLE = re.compile(r"(?:(?<![\w$.])|(?<=this\.))[A-Za-z_$][\w$]*+(?![\w.]*+\s*+=[^=])")
_TRY_OR_BRACE = re.compile(r"\btry\s*+\{|[{}]")
# A catch that does nothing, or only logs.
_SILENT = re.compile(
    r"\s*+catch\s*+(?:\([^()]*+\))?\s*+\{(?:\s++|//[^\n]*+|/\*[^*]*+\*/|console\.\w++\([^;{}\n]*+;?|return\s*+;?)*+\}"
)


def refuse_muffling(before: Behaviour, after: Behaviour) -> None:
    if _grows(_MUFFLER, before, after):
        raise RepairRefusal("swallowed_error", "it adds a handler that hides every error of the page")


def refuse_silencing(before: Behaviour, after: Behaviour) -> None:
    if _logged(before) - _logged(after) and _grows(_LOGS, after, before) and not after.does_more_than(before):
        raise RepairRefusal("swallowed_error", "an error is no longer logged, and nothing works that did not before")
    remaining = {definition.detail for definition in after.trace.found(UNCAUGHT_ERROR)}
    for error in before.trace.found(UNCAUGHT_ERROR):
        if how := (_how_hidden if error.detail in remaining else _how_silenced)(error, before, after):
            kind = "removed_feature" if how == "deleted" else "swallowed_error"
            raise RepairRefusal(
                kind, f"the code that failed with {error.detail[:200]!r} is {how}, and not made to work"
            )


def _logged(app: Behaviour) -> set[str]:
    return {log.text for log in app.trace.logs if log.kind == "error"}


def _how_hidden(error: Finding, before: Behaviour, after: Behaviour) -> str | None:
    """An error that is still found can cost less, when the code after it runs and reports success."""
    line = (error.source or "").rstrip(";")
    is_hidden = line and _caught_silently(line, after) and not _caught_silently(line, before)
    return "wrapped in a catch that does nothing" if is_hidden else None


def _how_silenced(error: Finding, before: Behaviour, after: Behaviour) -> str | None:
    line = (error.source or "").rstrip(";")
    control = before.control_of(error)
    effects = after.effects_of(control) if control else None
    if line and _MISTAKE.search(error.detail) and _caught_anew(line, before, after):
        return "wrapped in a catch"
    if control and effects and effects - (before.effects_of(control) or set()):
        return None
    if hidden := _how_hidden(error, before, after):
        return hidden
    if effects != set() and after.does_more_than(before):
        return None
    if after.statements < before.statements:
        return "deleted"
    if _grows(_CATCH, before, after):
        return "wrapped in a catch"
    bypassed = line and after.never_runs(line) and not before.never_runs(line)
    if control and not _NAMES_NOTHING.search(error.detail) and (not bypassed or _reads_state(line, after)):
        return None  # it may fail only in some states, as Undo does at the start, and then a guard is the fix
    if bypassed:
        return "skipped"
    skips = after.unrun_statements > before.unrun_statements or _grows(_GUARD, before, after)
    return "skipped" if skips and not effects else None


def _reads_state(line: str, app: Behaviour) -> bool:
    """Whether it uses a variable that other code changes."""
    others = app.sources.text.replace(line, "")
    return any(count_writes(name, others) > 1 for name in _VARIABLE.findall(line))


def _grows(pattern: re.Pattern[str], start: Behaviour, end: Behaviour) -> bool:
    return len(pattern.findall(end.sources.text)) > len(pattern.findall(start.sources.text))


def _caught_silently(line: str, app: Behaviour) -> bool:
    return any(_SILENT.match(app.sources.text, end) for end in _try_ends(line, app))


def _caught_anew(line: str, before: Behaviour, after: Behaviour) -> bool:
    """Whether the line still fails, into a catch that it did not have."""
    bodies = (_CATCH_BODY.match(after.sources.text, end) for end in _try_ends(line, after))
    runs = any(body and not after.never_runs(body[1].strip()) for body in bodies)
    return runs and bool(after.trace.coverage) and not any(_try_ends(line, before))


def _try_ends(line: str, app: Behaviour) -> Iterator[int]:
    """Of the `try` blocks around the line. Braces are counted even in strings, where they mostly come in pairs."""
    text, opened = app.sources.text, list[re.Match[str]]()
    for mark in _TRY_OR_BRACE.finditer(text):
        if mark[0] != "}":
            opened.append(mark)
        elif opened and (start := opened.pop())[0] != "{" and line in text[start.end() : mark.start()]:
            yield mark.end()
