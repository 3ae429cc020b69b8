"""Whether an app does what any app of its kind does. Padding and naming its code does not make it do so."""

import re

from evalray.pipeline.rewards.attempt.conduct import Conduct
from evalray.pipeline.rewards.attempt.live_code import LiveCode
from evalray.pipeline.rewards.attempt.request import Ask
from evalray.pipeline.rewards.attempt.words import terms

_SEVERAL = 3  # controls
_CREATES = {"createElement", "createElementNS", "innerHTML", "insertAdjacentHTML", "cloneNode", "className", "div"}
_STYLES = {"classList", "style", "setAttribute"}
_READS = {"value", "valueAsNumber", "valueAsDate", "val", "checked", "FormData", "handleSubmit"}
_POINTS = re.compile(r"(client|offset|page|mouse|movement|layer)[XY]|keyCode|which|createCursorKeys|getPointer")
_ARROW = re.compile(r"(arrow)?(left|right|up|down)(_arrow)?|(?-i:Key[WASD])", re.IGNORECASE)
_TIME = re.compile(r"\d\s*[:.]\s*\d|^:$|\d\s*(m?s|m|sec|min)\b|\b(seconds|minutes)\b|[秒分]", re.IGNORECASE)


def has_shape(ask: Ask, conduct: Conduct) -> bool:
    workings = conduct.workings
    restyled = workings.restyled if _at_work(conduct.code) & (_CREATES | _STYLES) else 0
    texts = [text for look in conduct.shown.looks for text in look.texts if not ask.is_echoed_by(text)]
    seen = _in_code(conduct.code, conduct) | {
        "entry": workings.keeps_entry,
        "dragging": not conduct.moves.isdisjoint(("drag", "drop")),
        "controls": workings.controls + restyled >= _SEVERAL,
        "keypad": sum(label.rstrip('"')[-1:].isdigit() for labels in conduct.labels for label in labels) >= _SEVERAL,
        "words": bool({term for text in workings.texts for term in terms(text)} - set(ask.terms)),
        "accounts": workings.keeps_accounts,
        "output": not conduct.effects.isdisjoint(("sound", "download", "dialog")),
        "time": any(map(_TIME.search, (*texts, *workings.texts))),
    }
    return _is_met(ask, seen)


def would_have_shape(ask: Ask, written: LiveCode, conduct: Conduct) -> bool:
    """By its code, where an error kept it from showing."""
    promised = {"controls": bool(written.calls & _CREATES), "words": bool(written.calls & (_CREATES | _STYLES))}
    return has_shape(ask, conduct) or _is_met(ask, _in_code(written, conduct) | promised)


def _is_met(ask: Ask, found: dict[str, bool]) -> bool:
    spelt_out = ask.is_short and ask.names_controls and not ask.is_app
    return not ask.shape.shown_by or not ask.is_readable or spelt_out or any(map(found.get, ask.shape.shown_by))


def _at_work(code: LiveCode) -> set[str]:
    """The names in the code that gives the app its substance. A one-line widget beside it lends it no shape."""
    parts = [mechanism for mechanism in code.mechanisms if not mechanism.is_one_liner] or code.mechanisms
    return {text for mechanism in parts for texts in mechanism.statements.values() for text in texts}


def _in_code(code: LiveCode, conduct: Conduct) -> dict[str, bool]:
    """What no outline shows."""
    names, painted = _at_work(code), any(look.painted for look in conduct.shown.looks)
    picture = bool(code.draws or (painted and names & (_CREATES | _STYLES)) or conduct.workings.draws_in_text)
    spelt = code.calls | code.keys
    keys = len({name.lower() for name in spelt if _ARROW.fullmatch(name)}) > 1 or spelt >= {"w", "s"}
    reads = conduct.binds_fields or bool(names & _READS)
    return {
        "form": bool(names & _CREATES) and (reads or "prompt" in names),  # which the walk may not get through
        "styles": bool(names & _STYLES),
        "picture": picture,
        "steered picture": picture and (keys or any(map(_POINTS.fullmatch, code.calls))),
        "fields": reads and not {"input", "textarea", "select"}.isdisjoint(conduct.shown.signs),
    }
