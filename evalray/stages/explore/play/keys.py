"""Whether steering keys do anything: a game with them held, against the same game left alone."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

from evalray.browser.budget import over_budget
from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction import inputs
from evalray.stages.explore.activity import record
from evalray.stages.explore.play.openings import Opening, Steering

_HOLD_MS = 200
_HOLD_FRAMES = 3  # at least, on a page that gets few
_OVERDRAFT = 2  # the share of the budget up to which keys are tried, since the walk may have spent all of it
_AFTER_MS = 300  # a game on a grid moves only at its next tick
_COUNTDOWN_MS = 2000
_BROWSERS_OWN = {"scroll", "focus"}  # arrow keys do these on any page
# Each turn is a wait, two keys at right angles, and a look. Opposite keys would undo each other.
_AT_ONCE = ((0, "up", "left"), (0, "down", "right"))
_AFTER_A_COUNTDOWN = ((_COUNTDOWN_MS, "up", "left"), (0, "down", "right")) * 2


@dataclass
class KeyTrials:
    tab: Tab
    step: int = 0  # of the last trial
    _left_alone: dict[tuple[Opening, int], list[Json]] = field(default_factory=dict)

    async def effect(self, steering: Steering, openings: Sequence[Opening]) -> frozenset[str] | None:
        """The channels that the keys change, after the first opening in which they change any. None if not known."""
        trials = [(openings[0], _AT_ONCE[:1]), *((opening, _AT_ONCE + _AFTER_A_COUNTDOWN) for opening in openings)]
        for opening, turns in trials:
            spent = over_budget(self.tab, "its keys were not tried in every way", _OVERDRAFT)
            channels = None if spent else await self._compare(steering, opening, turns)
            if channels != frozenset():
                break
        effect = None if channels is None else ",".join(sorted(channels))
        screenshot = await self.tab.screenshot() if effect == "" else None
        detail = f"{steering.name}, held, against their absence"
        self.step = (await record(self.tab, "play", "key", detail=detail, effect=effect, screenshot=screenshot)).step
        return channels

    async def _compare(
        self, steering: Steering, opening: Opening, turns: Sequence[tuple[int, str, str]]
    ) -> frozenset[str]:
        if (opening, len(turns)) not in self._left_alone:
            self._left_alone[opening, len(turns)] = [look async for look in self._looks(None, opening, turns)]
        twin = iter(self._left_alone[opening, len(turns)])
        async for look in self._looks(steering, opening, turns):
            alone = next(twin)
            if channels := {name for name in look if look[name] != alone.get(name)} - _BROWSERS_OWN:
                return frozenset(channels)
        return frozenset()

    async def _looks(
        self, steering: Steering | None, opening: Opening, turns: Sequence[tuple[int, str, str]]
    ) -> AsyncIterator[Json]:
        tab = self.tab
        await opening.play(tab)
        hold = max(_HOLD_MS, _HOLD_FRAMES * (await tab.call("frameMs") or 0))
        for wait, *directions in turns:
            await tab.advance(wait)
            for direction in directions:
                if steering:
                    await inputs.press(tab, getattr(steering, direction), hold)
                else:
                    await tab.advance(hold)
            await tab.advance(_AFTER_MS)
            yield await tab.call("observe.fingerprint") or {}
