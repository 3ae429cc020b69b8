"""Broken things that a candidate took away where it should have fixed them."""

import re
from collections.abc import Awaitable, Callable

from evalray.exploring import FROZEN
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.behaviour import Behaviour, Element
from evalray.recipes.htmlcure.refusal import RepairRefusal

Offers = Callable[[Attempt], Awaitable[list[str]]]

_WITHDRAWS = re.compile(r"\b(?:hidden|disabled|inert|readonly)\b|(?:display|pointer-?events)\W{1,6}none|<!--", re.I)
_SEAM = 8  # new runs of tokens that a deletion alone can make, where its two sides meet
_CODE = re.compile(r"<script\b|\son[a-z]++=", re.IGNORECASE)


async def refuse_removals(before: Behaviour, after: Behaviour, offers: Offers) -> None:
    _refuse_lost_code(before, after)
    await _refuse_lost_elements(before, after, offers)
    _refuse_lost_behaviour(before, after)


def _refuse_lost_code(before: Behaviour, after: Behaviour) -> None:
    inert = not (after.statements or after.measured("uses") or after.measured("loops"))
    if inert and (before.statements or (before.attempt.verdict is None and _CODE.search(before.sources.text))):
        raise RepairRefusal("removed_feature", "the script is gone, and nothing on the page responds")
    thawed = before.attempt.verdict and before.trace.found(FROZEN) and not after.trace.found(FROZEN)
    if thawed and not after.measured("loops") and not after.does_more_than(before):
        raise RepairRefusal("removed_feature", "the animation loop that stopped still does not run")
    only_deleted = (
        len(after.trace.requests) < len(before.trace.requests) and after.sources.news(before.sources)[0] <= _SEAM
    )
    if only_deleted and (dropped := _missing(before) - _missing(after)) and not after.does_more_than(before):
        raise RepairRefusal("removed_feature", f"what could not be loaded is left out, not replaced: {min(dropped)}")


def _refuse_lost_behaviour(before: Behaviour, after: Behaviour) -> None:
    """A control that the walk only did not try is still in the source."""
    gone = [
        control
        for control in before.working
        if after.effects_of(control) is None
        and control.clue in before.sources.text
        and control.clue not in after.sources.text
    ]
    if len(gone) > len(_replacements(before, after)):
        names = ", ".join(control.name for control in gone[:5])
        raise RepairRefusal("removed_feature", f"what worked is gone: {names}")


def _missing(app: Behaviour) -> set[str]:
    """A page can honestly do without a font or a style sheet."""
    wanted = (request for request in app.trace.requests if request.kind in ("Script", "Image", "Media"))
    return {request.url for request in wanted if request.source == "not_found"}


async def _refuse_lost_elements(before: Behaviour, after: Behaviour, offers: Offers) -> None:
    controls = [control for control in _broken(before) if after.effects_of(control) is None]
    controls = [control for control in controls if not any(map(control.matches, _broken(after)))]
    displays = before.faulty("content") if not after.does_more_than(before) else []
    if not controls and not displays:
        return
    then, now = [[Element.named(name) for name in await offers(app.attempt)] for app in (before, after)]
    gone = [control for control in controls if not _still_there(control, before, after, then, now)]
    if len(gone) <= len(_replacements(before, after)):
        gone = []
    gone += [element for element in displays if _marked(element, then) and not _marked(element, now)]
    if gone:
        names = ", ".join(element.name for element in gone[:5])
        raise RepairRefusal("removed_feature", f"what was broken is removed, hidden or disabled, not mended: {names}")


def _broken(app: Behaviour) -> list[Element]:
    return list(dict.fromkeys(app.faulty("control", "target")))


def _marked(element: Element, among: list[Element]) -> bool:
    """By id or class, since its text may be what was wrong."""
    return any((other.tag, other.mark) == (element.tag, element.mark) for other in among)


def _still_there(
    control: Element, before: Behaviour, after: Behaviour, then: list[Element], now: list[Element]
) -> bool:
    """For a control that the walk did not try."""
    at_first = [
        any(element.tag == control.tag and element.matches(control) for element in shown) for shown in (then, now)
    ]
    if any(at_first):
        # It may have moved into a menu, of which the walk tried only some.
        return at_first[1] or (_skipped_as_look_alike(control, after) and after.does_more_than(before))
    old, new = before.sources.text, after.sources.text
    kept = new.count(control.clue) >= old.count(control.clue)
    withdrawn = len(_WITHDRAWS.findall(new)) > len(_WITHDRAWS.findall(old))
    return kept and (not withdrawn or _skipped_as_look_alike(control, after))


def _skipped_as_look_alike(control: Element, app: Behaviour) -> bool:
    """The walk leaves a group of controls with one handler after three of them."""
    alike = [
        element
        for element, effects in app.effects.items()
        if effects and (element.tag, element.mark) == (control.tag, control.mark)
    ]
    return len(alike) >= 3 and control.clue in app.sources.text


def _replacements(before: Behaviour, after: Behaviour) -> list[Element]:
    """Working controls that the parent did not have, as against those that a fix has brought into view."""
    return [
        element
        for element, effects in after.effects.items()
        if effects and before.effects_of(element) is None and element.clue not in before.sources.text
    ]
