"""Whether the code that a move ran does nothing, in any state, beyond the faint change that was seen."""

import re
from collections.abc import Callable

from tree_sitter import Node

from evalray.interaction.effects import FaintChange, MoveResult
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import descendants, text_of
from evalray.stages.explore.probes.runs import ASSIGNMENTS, FunctionRun, callee_of, runs_of, target_of

# What these do is in their callbacks, which are judged too, or they only read.
_NEUTRAL = re.compile(
    r"(.*\.)?(set|clear)Timeout|requestAnimationFrame|\$\$?|.*\.(forEach|contains|closest|matches|createElement|"
    r"getBoundingClientRect|getElementsByClassName|(get|has)Attribute)",
    re.S,
)
_THE_CONTROL = re.compile(r"(this|(e|ev|evt|event)\.(currentT|t)arget|b|btn|button|el|\w*ripple\w*)\b", re.I)
_DRESSES = re.compile(r"\.(style\b|class(List|Name)|(append(Child)?|prepend|remove(Child)?|animate)$)")
_MADE = re.compile(r"([\w$]+)\s*=\s*document\.createElement")
_SETS_A_MARK = re.compile(
    r"\.(classList\.(add|remove|toggle)|setProperty|(set|remove|toggle)(Attribute|Class)|addClass)$"
)
_INSIDE_THE_CONTROL = re.compile(r"([\w$]+)\s*=\s*(?:this|b|btn|button|el)\.(?:getElementsByClassName|querySelector)\(")


def only_decorates(attempt: MoveResult, faint: FaintChange, code: Code) -> bool:
    runs = runs_of(attempt.ran, code)
    if not runs or "MutationObserver" in code.text or any(each not in code.text for each in attempt.listeners):
        return False
    elsewhere = code.outside(attempt.ran)
    if any(_reads(elsewhere, mark) for mark in faint.marks):
        return False
    made = {name for run in runs for name in _MADE.findall(text_of(run.node))}
    clears = {f"{name}.remove" for run in runs for name in _INSIDE_THE_CONTROL.findall(text_of(run.node))}

    def harmless(node: Node) -> bool:
        saves_theme = "storage" in (attempt.channels or ()) and callee_of(node).endswith("Storage.setItem")
        if saves_theme or (faint.kind == "flourish" and callee_of(node) in clears):
            return True
        return _is_flourish(node, made) or _sets(node, faint.marks) or _is_private(node, elsewhere)

    return all(_all_harmless(run, runs, code, harmless) for run in runs)


def _all_harmless(run: FunctionRun, runs: list[FunctionRun], code: Code, harmless: Callable[[Node], bool]) -> bool:
    called = {each.name for each in runs}

    def passes(node: Node) -> bool:
        callee = callee_of(node) if node.type == "call_expression" else None
        seen_playing = callee and callee.endswith(".animate") and run.reached(node)
        return bool(seen_playing or (callee and (_NEUTRAL.fullmatch(callee) or callee in called))) or harmless(node)

    handed_on = re.findall(r"(?:setTimeout|requestAnimationFrame|forEach)\(\s*([\w$.]+)\s*[,)]", text_of(run.node))
    return set(handed_on) <= called and all(passes(node) for node in descendants(run.node) if code.matters(node))


def _written(node: Node) -> str:
    return target_of(node) if node.type in ASSIGNMENTS else callee_of(node)


def _is_flourish(node: Node, made: set[str]) -> bool:
    """It dresses the control itself, or an element that the handler made."""
    written = _written(node)
    owner = _THE_CONTROL.match(written)
    if written.partition(".")[0] in made or text_of(node.child_by_field_name("arguments")).strip("()") in made:
        return True
    return bool(owner and _DRESSES.match(written[owner.end() :].lstrip("?")))


def _sets(node: Node, marks: tuple[str, ...]) -> bool:
    """It sets or clears one of the marks. Another mark may have been as wanted already, and matter next time."""
    written, names = _written(node), {"aria-expanded", "aria-hidden", *(mark.strip(".[]") for mark in marks)}
    if node.type in ASSIGNMENTS:
        return any(written.endswith(f".{_property(mark)}") for mark in marks if mark.startswith("["))
    arguments = node.child_by_field_name("arguments")
    given = [text_of(each).strip("\"'`") for each in arguments.named_children] if arguments else []
    named = given if written.endswith((".add", ".remove")) else given[:1]
    return bool(_SETS_A_MARK.search(written)) and set(named) <= names


def _is_private(node: Node, elsewhere: str) -> bool:
    """It writes a variable that no other code uses."""
    name = target_of(node) if node.type in ASSIGNMENTS else ""
    return name.isidentifier() and len(re.findall(rf"(?<![\w$]){name}(?![\w$])", elsewhere)) <= 1


def _property(mark: str) -> str:
    """As a script spells an attribute: [data-view-mode] is dataset.viewMode."""
    return re.sub(r"-(\w)", lambda letter: letter[1].upper(), mark.strip("[]").replace("data-", "dataset.", 1))


def _reads(source: str, mark: str) -> bool:
    name = re.escape(mark.strip(".[]"))
    if mark.startswith("--"):
        return "getPropertyValue" in source or f"var({mark}" in source
    if mark.startswith("["):
        spelt = re.escape(_property(mark))
        return bool(re.search(rf"\.{spelt}\b(?!\s*=[^=])|\[{name}|(get|has)Attribute\(.{name}|dataset(?!\.)", source))
    by_name = rf"(contains|hasClass|ByClassName|includes)\(\s*([\"'`]{name}[\"'`]|[\w$])"
    in_a_selector = rf"[\"'`][^\"'`\n;]*\.{name}(?![\w-])"
    return bool(re.search(rf"{by_name}|{in_a_selector}|className(?!\s*\+?=[^=])", source))
