"""Which moments of a walk get a screenshot."""

from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.interaction.moves import Move, Survey

_KEYFRAMES = 11  # with the first look, the phone and the tablet, 14
_LOOKS = 14  # a look that shows nothing new is wasted, so they are limited too
_LOOKS_AT_A_LOOP = 3  # where the picture always differs, and is dear to draw and to store
_EVIDENCE = 24  # later findings cite the latest screenshot before them
_DIFFERENT, _BARELY = 0.03, 0.0005


class Keyframes:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        journal = tab.visit.journal
        self._kept = [Screenshot(journal.blobs[step.screenshot]) for step in journal.steps[:1] if step.screenshot]
        self._room = _KEYFRAMES
        self._states: set[str] = set()
        self._looks = self._looks_at_a_loop = self._evidence = 0

    async def consider(
        self, move: Move, before: Survey, after: Survey, *, novel: bool, responded: bool
    ) -> Screenshot | None:
        """A screenshot, if the move led somewhere that looks unlike every earlier keyframe."""
        self._states.add(before.state)
        arrived = after.state not in self._states and not move.is_field
        groups = [{control.group for control in each.controls} for each in (before, after)]
        rearranged = arrived and (novel or bool(groups[1] - groups[0]))
        drew = novel and move.kind in ("drag", "slide", "wait") and any(each.surface for each in after.controls)
        # A small change does for the first, so that the app is seen in use at all.
        first = responded and self._room == _KEYFRAMES and self._looks < 2 and not move.is_field
        if not (first or rearranged or drew or move.kind == "scroll" or (after.looping and move.kind == "wait")):
            return None
        self._looks += 1
        self._looks_at_a_loop += after.looping
        if not self._room or self._looks > _LOOKS or (after.looping and self._looks_at_a_loop > _LOOKS_AT_A_LOOP):
            return None
        screenshot = await self._tab.screenshot()
        if any(screenshot.difference(each) < (_BARELY if first else _DIFFERENT) for each in self._kept):
            return None
        self._kept.append(screenshot)
        self._room -= 1
        return screenshot

    async def evidence(self) -> Screenshot | None:
        self._evidence += 1
        return await self._tab.screenshot() if self._evidence <= _EVIDENCE else None
