"""Faults that a candidate ended with a made-up value or a way around the code, and checks that it only fits.

These are refused though more of the app may work afterwards, since the part that failed still does not.
"""

import re
from collections.abc import Awaitable, Callable, Iterator
from difflib import SequenceMatcher

from evalray.exploring import Finding
from evalray.judging import Task
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.behaviour import Behaviour
from evalray.recipes.htmlcure.refusal import RepairRefusal

Ignored = Callable[[Attempt], Awaitable[list[str]]]

_EMPTY = r"""(?:0(?:\.0+)?(?![\w.])|""|''|``|null\b|undefined\b|false\b|\[\]|\{\s*\})"""
_LITERAL = rf"""(?:{_EMPTY}|-?\d[\d.]*+|true\b|"[^"\n]*+"|'[^'\n]*+')"""
_NO_BODY = rf"\{{\s*+(?:/[/*][^\n]*+\s*+)?(?:return\s*+{_LITERAL}?\s*+;?\s*+)?\}}"
_STUB = rf"(?:function\s*+\([^()]*+\)\s*+{_NO_BODY}|\([^()]*+\)\s*+=>\s*+(?:{_NO_BODY}|{_LITERAL}))"
_DECLARED = r"(?:\b(?:const|let|var)\s++|\bwindow\.)([\w$]++)\s*+=\s*+"
_PLACEHOLDER = re.compile(
    rf"{_DECLARED}(?:{_STUB}|{_EMPTY})[ \t]*+(?:[;\n]|//)|\bfunction\s++([\w$]++)\s*+\([^()]*+\)\s*+{_NO_BODY}"
)
_CONSTANT = re.compile(rf"{_DECLARED}{_LITERAL}[ \t]*+(?:[;\n]|//)")
_FALLBACK = re.compile(rf"(?:\|\||\?\?)\s*+{_LITERAL}|\bis(?:NaN|Finite)\s*+\(")
_BYPASS = re.compile(
    r"[;{}]\s*+(?:if\s*+\(\s*+(?:true|1)\s*+\)\s*+)?return\b[^;{}\n]*+;\s*+(?://[^\n]*+\s*+)*+"
    r"(?![}<]|case\b|default\b|(?:async\s++)?function\b)|\bif\s*+\(\s*+(?:false|0)\s*+(?:\)|&&)"
)
_LOOKUP = re.compile(
    r"""(?:([\w$]++)\s*+=\s*+)?(?:\w++\.)?(?:getElementById|querySelector|\$)\(\s*+["'`][#.]?([\w-]++)["'`]"""
)
_UNDEFINED = re.compile(r"([\w$]+) is not defined")
_AVOIDS = re.compile(r"\b(?:typeof|catch|return|if)\b")
_TOKEN = re.compile(r"""\d[\d.]*+|[\w$]++|"[^"\n]*+"|'[^'\n]*+'|\S""")
_WRITTEN = re.compile(r"""["'`>]([^"'`<>\n]{1,40})(?=["'`<])""")
_LONGEST_HUNK = 2000  # characters; comparing tokens takes quadratic time


async def refuse_fakes(before: Behaviour, after: Behaviour, ignored: Ignored) -> None:
    ended = before.faults_ended_in(after)
    if not ended:
        return
    old, new = before.sources.text, after.sources.text
    if _count(_BYPASS, new) > _count(_BYPASS, old):
        raise RepairRefusal("swallowed_error", "the code that failed is now never reached, and is not made to work")
    for fault in ended:
        if missing := _still_missing(fault, before, after):
            raise RepairRefusal("swallowed_error", f"{missing} is still missing, and the code only steps around it")
    blamed = " ".join(f"{fault.detail} {fault.source or ''}" for fault in ended)

    def standing_in(declaration: re.Pattern[str]) -> list[str]:
        names = _unchanging(declaration, new) - _unchanging(declaration, old)
        return sorted(name for name in names if _mentions(name, blamed) or _is_declared(name, old))

    for name in standing_in(_PLACEHOLDER):
        if not name.isupper():
            raise RepairRefusal("made_up_value", f"{name} is now an empty value or function that never changes")
    if (standing_in(_CONSTANT) or _adds_a_value(old, new)) and (fields := await ignored(after.attempt)):
        told = f"a fixed value stands in for what failed, and {', '.join(fields)} has no bearing on the result"
        raise RepairRefusal("made_up_value", told)


def refuse_fitted_checks(before: Behaviour, after: Behaviour, task: Task) -> None:
    """A number that a check expects for what it types must be worked out, and not be written in the source."""
    written = set(_WRITTEN.findall(after.sources.text)) - set(_WRITTEN.findall(before.sources.text))
    failed = {result.check_id for result in before.trace.checks if not result.passed}
    gained = failed & {result.check_id for result in after.trace.checks if result.passed}
    for check in (check for check in task.checks if check.id in gained):
        typed = " ".join(step.text for step in check.steps if step.action in ("type", "type_keys"))
        for step in check.steps if typed else ():
            if step.action != "assert_text_contains" or not re.search(r"[1-9]\\?\.?\d", step.text):
                continue
            given = re.search(step.text, f"{typed}\n{task.prompt or ''}")
            if not given and (fitted := sorted(text for text in written if re.search(step.text, text))):
                raise RepairRefusal("fitted_check", f"{fitted[0]!r}, which a check expects, is written in the source")


def _count(pattern: re.Pattern[str], text: str) -> int:
    return len(pattern.findall(text))


def _mentions(name: str, text: str) -> int:
    return len(re.findall(rf"(?<![\w$-]){re.escape(name)}(?![\w$-])", text))


def _is_declared(name: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:const|let|var|function|class)\s++{re.escape(name)}(?![\w$])", text))


def _unchanging(declaration: re.Pattern[str], text: str) -> set[str]:
    """The names that are declared so, are used, and are neither assigned again nor filled."""
    names = {match[match.lastindex or 0] for match in declaration.finditer(text)}
    return {name for name in names if _mentions(name, text) > 1 and count_writes(name, text) <= 1}


def count_writes(name: str, text: str) -> int:
    """The places that declare it with a value, assign to it or add to it."""
    word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    assigned = rf"{word}(?:\[[^\n=]*\]|\.\w++)*+\s*+(?:(?:[-+*/%|&?]{{1,2}})?=(?![=>])|\+\+|--)|(?:\+\+|--){word}"
    return len(re.findall(rf"{assigned}|{word}\.(?:push|unshift|splice)\(|\bfunction\s++{word}", text))


def _still_missing(fault: Finding, before: Behaviour, after: Behaviour) -> str | None:
    """The element or the name whose absence the fault was about."""
    old, new, line = before.sources.text, after.sources.text, (fault.source or "").strip().rstrip(";")
    if "of null" in fault.detail:
        lookups = _LOOKUP.findall(old)
        used = {name for holder, name in lookups if _mentions(name, line) or (holder and _mentions(holder, line))}
        return next((f"the element {name!r}" for name in sorted(used & _absent(old) & _absent(new))), None)
    if not (undefined := _UNDEFINED.search(fault.detail)) or not line or line not in new:
        return None
    name = undefined[1]
    bound = _is_declared(name, new) or _uses(name, new) > _uses(name, old)
    loads_more = {request.url for request in after.trace.requests} - {request.url for request in before.trace.requests}
    return name if not bound and not loads_more and _count(_AVOIDS, new) > _count(_AVOIDS, old) else None


def _uses(name: str, text: str) -> int:
    """Its mentions, less those that only ask whether it exists."""
    return _mentions(name, re.sub(rf"(?:typeof\s++|[(!]\s*+window\.){re.escape(name)}\b(?!\s*+=[^=])", "", text))


def _absent(text: str) -> set[str]:
    """The ids and classes that are looked up, and that no markup or script gives to an element."""
    given = " ".join(re.findall(r"""\b(?:id|class|className|classList\.\w+|setAttribute)\b\W[^\n;>]{0,200}""", text))
    given = _LOOKUP.sub("", given)
    tags = set(re.findall(r"""(?:<|createElement\(["'])(\w+)""", text))
    return {name for _, name in _LOOKUP.findall(text) if not _mentions(name, given) and name not in tags}


def _adds_a_value(old: str, new: str) -> bool:
    return _count(_FALLBACK, new) > _count(_FALLBACK, old) or any(
        re.fullmatch(rf"\(*{_LITERAL}\)*", added) and re.match(r"\(*[A-Za-z_$]", gone)
        for gone, added in _replacements(old, new)
    )


def _replacements(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each run of tokens that another took the place of."""
    then, now = old.split("\n"), new.split("\n")
    for kind, start, end, new_start, new_end in SequenceMatcher(None, then, now).get_opcodes():
        hunks = "\n".join(then[start:end]), "\n".join(now[new_start:new_end])
        if kind == "replace" and max(map(len, hunks)) <= _LONGEST_HUNK:
            gone, added = map(_TOKEN.findall, hunks)
            for change, *span in SequenceMatcher(None, gone, added, autojunk=False).get_opcodes():
                if change == "replace":
                    yield "".join(gone[span[0] : span[1]]), "".join(added[span[2] : span[3]])
