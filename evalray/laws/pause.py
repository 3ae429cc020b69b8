"""Pause stops it, and resuming goes on from where it was."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageView, Part, Tester, Violation
from evalray.exploring.reading import clocks

_KEY = re.compile(r"pause\W{0,3}(P|Space)\b|\b(P|Space)\W{0,3}(?:to |键)?(?:pause|暂停)", re.I)
_SOUND = re.compile(r"music|audio|sound|song|track|video|podcast|音乐|视频", re.I)
_IN_SECONDS = re.compile(r"pomodoro|stopwatch|countdown timer|番茄|秒表", re.I)
_TICK_MS = 2200
_LOOKS_MS = (130, 270, 400)
_PATIENCE_MS = 1500
_FEW_CELLS = 60


class PauseStops(Law):
    rank = 12

    def subjects(self, view: PageView) -> Iterable[Part]:
        starts = view.meant_to("start")
        stoppable = clocks(view) or _KEY.search(view.text) or any(each.intent == "pause" for each in view.root.controls)
        return (view.meant_to("pause") or (starts if stoppable or len(starts) == 1 else []))[:1]

    async def check(self, tester: Tester, subject: Part) -> Violation | None:
        if subject.intent == "start":
            await tester.click(subject)
        running = tester.view
        if not (
            running.meant_to("pause") or _KEY.search(running.text) or (clocks(running) and running.meant_to("stop"))
        ):
            return None
        if clocks(running):
            later = await tester.wait(_TICK_MS)
            ticking = [at for at, seconds in clocks(running).items() if clocks(later).get(at, seconds) != seconds]
            own = [
                at for at in ticking if at not in running.restless or (subject.intent == "pause" and len(ticking) == 1)
            ]
            if own and not re.search(r"\b10:3\d", (later.at(own[0]) or later.root).words):  # the time of day
                return await _of_a_timer(tester, own[0], clocks(running)[own[0]])
        return await _of_a_picture(tester) if tester.view.loops and not _SOUND.search(running.text) else None


async def _pause(tester: Tester) -> PageView:
    buttons, key = tester.view.meant_to("pause") or tester.view.meant_to("stop"), _KEY.search(tester.view.text)
    if buttons or not key:
        return await tester.click(buttons[0]) if buttons else tester.view
    return await tester.press("p" if (key[1] or key[2]).lower() == "p" else "Space")


async def _resume(tester: Tester, paused: PageView) -> bool:
    button = paused.target and tester.view.at(paused.target)
    starts = [each for each in tester.view.meant_to("start") if each is button] or tester.view.meant_to("start")
    if paused.steps[-1].action == "press":
        await tester.press(str(paused.steps[-1].value))
    elif starts or (button and button.usable):
        await tester.click(starts[0] if starts else button or paused.root)
    return tester.view.steps[-1].action != "wait"


async def _of_a_timer(tester: Tester, timer: str, at_first: float) -> Violation | None:
    running = tester.view
    paused = await _pause(tester)
    later = await tester.wait(_TICK_MS)
    if paused is running or timer not in clocks(paused) or timer not in clocks(later):
        return None
    ran, held = clocks(running)[timer], clocks(later)[timer]
    if held != clocks(paused)[timer]:
        expectation = Expectation(that="still", selector=timer, number=_TICK_MS)
        return Violation(paused, later, "the timer stops", "it runs on", expectation)
    if (paused.target and paused.target.intent == "stop") or not await _resume(tester, paused):
        return None
    resumed = tester.view
    if clocks(resumed).get(timer) == at_first != ran and abs(ran - at_first) > 1.5:
        expectation = Expectation(that="shows", selector=timer, text=(running.at(timer) or running.root).words)
        return Violation(running, resumed, "the timer goes on from where it was", "it starts afresh", expectation)
    end = await tester.wait(2 * _TICK_MS)
    if clocks(end).get(timer) == held:
        expectation = Expectation(that="moves", selector=timer, number=_TICK_MS)
        return Violation(later, end, "the timer goes on", "it stands still", expectation)
    if abs(clocks(end).get(timer, held) - held) > 3.4 * _TICK_MS / 1000 and _IN_SECONDS.search(end.text):
        expectation = Expectation(that="lacks", selector=timer, text=(end.at(timer) or end.root).words)
        happened = f"it goes {abs(clocks(end)[timer] - held):g} s in {2 * _TICK_MS / 1000:g} s"
        if abs(clocks(resumed).get(timer, 0) - held) < 2 and "speed" not in end.text.lower():
            return Violation(resumed, end, "the timer keeps time", happened, expectation)
    await _pause(tester)
    return None


async def _pictures(tester: Tester, waits: Iterable[int] = _LOOKS_MS) -> list[dict[str, object]]:
    pictures = [await tester.picture()]
    for ms in waits:
        await tester.wait(ms)
        pictures.append(await tester.picture())
    return pictures


def _moving(pictures: list[dict[str, object]]) -> set[str]:
    return {part for part in pictures[0] if any(later.get(part) != pictures[0][part] for later in pictures)}


async def _of_a_picture(tester: Tester) -> Violation | None:
    if not _moving(await _pictures(tester, _LOOKS_MS[:1])) and not _moving(await _pictures(tester, (900,))):
        return None
    running = tester.view
    paused = await _pause(tester)
    if paused is running:
        return None
    if not _moving(await _pictures(tester, _LOOKS_MS[:1])):
        held = tester.view
        if not await _resume(tester, paused) or _moving(await _pictures(tester, _LOOKS_MS[:1])):
            return None
        resumed = tester.view
        if _moving(await _pictures(tester, (3500,))) or tester.view.text != resumed.text:
            return None
        expectation = Expectation(that="moves", number=_PATIENCE_MS)
        return Violation(held, tester.view, "it moves again", "it stands still", expectation)
    # Stars may twinkle on. Only if all goes on exactly as it would have has the pause done nothing.
    await tester.wait(_PATIENCE_MS)
    began = tester.view.time
    ours, end = await _pictures(tester), tester.view
    if not _moving(ours):
        return None
    await tester.rewind(running)
    await tester.wait(round(began - running.time))
    unpaused = await _pictures(tester)
    differing = [
        {part for part in one if one[part] != other.get(part)} for one, other in zip(ours, unpaused, strict=True)
    ]
    if _moving(ours) != _moving(unpaused) or any(each != differing[0] for each in differing):
        return None
    # A caption such as "Paused" may lie over a picture in which little moves.
    if differing[0] and (len(_moving(ours)) > _FEW_CELLS or len(_moving(ours) - differing[0]) < 2):
        return None
    if tester.view.text != running.text and end.text == paused.text:
        return None
    return Violation(paused, end, "it stops", "it moves on as before", Expectation(that="still", number=_PATIENCE_MS))
