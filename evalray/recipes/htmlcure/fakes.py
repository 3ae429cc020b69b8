"""Faults that a candidate ended with a made-up value or a way around the code, and checks that it only fits.

These are refused though more of the app may work afterwards, since the part that failed still does not.
"""

import re
from typing import Protocol

from evalray.exploring import Finding
from evalray.judging import Task
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.behaviour import Behaviour
from evalray.recipes.htmlcure.edits import Edit, edits
from evalray.recipes.htmlcure.refusal import RepairRefusal

_EMPTY = r"""(?:0(?:\.0+)?(?![\w.])|""|''|``|null\b|undefined\b|false\b|\[\]|\{\s*\})"""
_LITERAL = rf"""(?:{_EMPTY}|-?\d[\d.]*+|true\b|"[^"\n]*+"|'[^'\n]*+')"""
_IDLE = r"(?://[^\n]*+|/\*[^*]*+\*/|console\.\w++\([^;{}\n]*+;?)\s*+"
_NO_BODY = rf"\{{\s*+(?:{_IDLE})*+(?:return\s*+{_LITERAL}?\s*+;?\s*+)?\}}"
_STUB = (
    rf"(?:(?:async\s*+)?(?:function\s*+\([^()]*+\)\s*+{_NO_BODY}|\([^()]*+\)\s*+=>\s*+(?:{_NO_BODY}|{_LITERAL}))"
    r"|Function\.prototype|console\.\w++)"
)
_GIVES_BACK = re.compile(
    r"([\w$]++)\s*+(?:=\s*+(?:function\s*+)?)?\(?\s*+([\w$]++)[^(){};\n=]*+\)?\s*+"
    rf"(?:=>\s*+\2\s*+[;\n]|(?:=>\s*+)?\{{\s*+(?:{_IDLE})*+return\s++\2\s*+;?\s*+\}})"
)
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
_LACKING = re.compile(r"([\w$]+) is not (?:defined|a function)")
_COMMENT = re.compile(r"(?<![^\s;{}])(?://[^\n]*+|/\*[^*]*+\*/)")
_MAKES = re.compile(r"\bcreateElement\b")
_ATTACHES = re.compile(r"\.(?:append|prepend|insert|replace|before|after)\w*+\(")
_AVOIDS = re.compile(r"\b(?:typeof|catch|return|if)\b")
_READ = re.compile(r"(?<![\w$.])([\w$]++)\.(?:value|checked)(?!\s*+=[^=])")
_NAMES_GIVEN = re.compile(r"\b(?:const|let|var|function|class)\s++([\w$]++)")
_EXCUSE = re.compile(
    r"coming soon|not (?:yet )?implemented|not (?:available|supported) yet|under construction|"
    r"敬请期待|开发中|暂未(?:开放|实现)",
    re.IGNORECASE,
)
_WRITTEN = re.compile(r"""["'`>]([^"'`<>\n]{1,40})(?=["'`<])""")


class Ignored(Protocol):
    async def __call__(self, attempt: Attempt, *, texts: bool) -> list[str]: ...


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
        if empty := _never_set(fault, new):
            raise RepairRefusal("made_up_value", f"{empty} is now declared, and is never given a value")
        if dropped := _dropped(fault, _COMMENT.sub("", old), _COMMENT.sub("", new)):
            raise RepairRefusal("removed_feature", f"the code that failed now does without {dropped}")
    blamed = " ".join(f"{fault.detail} {fault.source or ''}" for fault in ended)

    def standing_in(declaration: re.Pattern[str]) -> list[str]:
        names = _unchanging(declaration, new) - _unchanging(declaration, old)
        return sorted(name for name in names if _mentions(name, blamed) or _is_declared(name, old))

    for name in standing_in(_PLACEHOLDER):
        if not name.isupper():
            raise RepairRefusal("made_up_value", f"{name} is now an empty value or function that never changes")
    for name, _ in sorted(set(_GIVES_BACK.findall(new)) - set(_GIVES_BACK.findall(old))):
        if f"{name} is not" in blamed:
            raise RepairRefusal("made_up_value", f"{name} only gives back what it is given")
    constants = standing_in(_CONSTANT)
    fixed = bool(constants) or _adds_a_value(old, new)
    if fixed or any(_lacked_a_value(fault, new) for fault in ended):
        is_text = any(re.search(rf"""{re.escape(name)}\s*+=\s*+["']""", new) for name in constants)
        fields = await ignored(after.attempt, texts=is_text)
        if fields := fields if fixed else _left_out(fields, old, new):
            told = f"a fixed value stands in for what failed, and {', '.join(fields)} has no bearing on the result"
            raise RepairRefusal("made_up_value", told)


def refuse_excuses(before: Behaviour, after: Behaviour) -> None:
    """A control that did nothing, or the wrong thing, is not mended by other words."""
    old, new = before.sources.text, after.sources.text
    still = after.faulty("control", "target")
    mended = [control for control in before.faulty("control", "target") if not any(map(control.matches, still))]
    if mended and _count(_EXCUSE, new) > _count(_EXCUSE, old):
        raise RepairRefusal("removed_feature", "a control that failed now only says that it does nothing")
    wrong = [finding for finding in before.trace.findings if finding.kind == "wrong_result"]
    for control in filter(None, map(before.control_of, wrong)):
        words = set(control.label.split())
        if words and control.label not in new and all(_rewords(edit, words) for edit in edits(old, new)):
            raise RepairRefusal("removed_feature", f"{control.name} has another label, and does what it did")


def _rewords(edit: Edit, words: set[str]) -> bool:
    return bool(edit.gone) and {word for token in edit.gone for word in token.strip("\"'").split()} <= words


def _lacked_a_value(fault: Finding, new: str) -> bool:
    """As against a function, or a variable that the app goes on to change."""
    if undefined := _UNDEFINED.search(fault.detail):
        is_called = re.search(rf"{re.escape(undefined[1])}\s*+\(", fault.source or "")
        return not is_called and count_writes(undefined[1], new) <= 1
    return fault.kind == "bad_value" or "(reading 'value')" in fault.detail


def _left_out(fields: list[str], old: str, new: str) -> list[str]:
    """The ignored fields that tell against an edit. One that takes its value from the app answers only for its own."""
    changes = list(edits(old, new))
    if changes and all(len(gone) == len(added) == 1 and added[0].isidentifier() for gone, added in changes):
        return []
    names = {token.strip("\"'#") for edit in changes for token in edit.added}
    if "value" in names or names.intersection(_NAMES_GIVEN.findall(old)):
        return [field for field in fields if field.partition("#")[2] in names]
    return fields


def _never_set(fault: Finding, new: str) -> str | None:
    if not (undefined := _UNDEFINED.search(fault.detail)):
        return None
    name = re.escape(undefined[1])
    is_bare = re.search(rf"\b(?:let|var)\s++{name}\s*+;", new)
    is_unpacked = re.search(rf"\b{name}\b(?:[\w$\s,]*+[\]}}]\s*+=|\s++(?:of|in)\b)", new)
    return undefined[1] if is_bare and not is_unpacked and not count_writes(undefined[1], new) else None


def _dropped(fault: Finding, old: str, new: str) -> str | None:
    """What the failing line was to use, and the app now does without."""
    for field in _READ.findall(fault.source or ""):
        is_sound = not _mentions(field, fault.detail) and "'value'" not in fault.detail
        if is_sound and _mentions(field, new) and _mentions(field, new) < _mentions(field, old):
            return None if field in _READ.findall(new) else f"the value of {field}"
    undefined = _UNDEFINED.search(fault.detail)
    if undefined and not _mentions(undefined[1], new) and not any(edit.added for edit in edits(old, new)):
        return undefined[1]
    return None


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
        absent = _absent(new)
        detached = _count(_MAKES, new) > _count(_MAKES, old) and _count(_ATTACHES, new) <= _count(_ATTACHES, old)
        lacking = (
            name for name in sorted(used & _absent(old)) if name in absent or detached or _is_a_sink(name, line, new)
        )
        return next((f"the element {name!r}" for name in lacking), None)
    loads_more = {request.url for request in after.trace.requests} - {request.url for request in before.trace.requests}
    if loads_more or not (lacks := _LACKING.search(fault.detail)):
        return None
    name = lacks[1]
    if _is_declared(name, new) or _uses(name, new) > _uses(name, old):
        return None
    optional = re.compile(rf"(?<![\w$]){re.escape(name)}\?\.")
    if _count(optional, new) > _count(optional, old):
        return name
    if not _UNDEFINED.search(fault.detail) or not line or line not in new:
        return None
    return name if _count(_AVOIDS, new) > _count(_AVOIDS, old) or after.never_runs(line) else None


def _is_a_sink(name: str, line: str, text: str) -> bool:
    """Whether the line writes to a hidden element, which no other code or style names, and so none can show."""
    tag = re.search(rf"""<[^<>]*\bid=["']?{re.escape(name)}\b[^<>]*>""", text)
    hidden = tag and re.search(r"\shidden\b|display:\s*+none|visibility:\s*+hidden", tag[0])
    writes = re.search(r"\.(?:textContent|innerText|innerHTML)\s*+=", line)
    return bool(hidden and writes and _mentions(name, line)) and _mentions(name, text) <= 2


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
        re.fullmatch(rf"\(*{_LITERAL}\)*", "".join(added)) and re.match(r"\(*[A-Za-z_$]", "".join(gone))
        for gone, added in edits(old, new)
    )
