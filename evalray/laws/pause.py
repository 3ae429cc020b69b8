"""Pause stops it, and resuming goes on from where it was."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import clocks, tick_ms

_KEY = re.compile(r"pause\W{0,3}(P|Space)\b|\b(P|Space)\W{0,3}(?:to |键)?(?:pause|暂停)", re.I)
_SOUND = re.compile(r"music|audio|sound|song|track|video|podcast|音乐|视频", re.I)
_IN_SECONDS = re.compile(r"pomodoro|stopwatch|countdown timer|番茄|秒表", re.I)
_TIME_OF_DAY = re.compile(r"\b10:3\d")  # as the page's clock is set
_LOOKS_MS = (130, 270, 400)
_PATIENCE_MS = 1500
_FEW_CELLS = 60


class PauseStops(Law):
    rank = 12

    def subjects(self, view: PageView) -> Iterable[Part]:
        paused = {past.target.selector for past in view.history() if past.target and past.target.intent == "pause"}
        starts = [each for each in view.meant_to("start") if each.selector not in paused]
        stoppable = clocks(view) or _KEY.search(view.text) or any(each.intent == "pause" for each in view.root.controls)
        return [*(starts if stoppable or len(starts) == 1 else []), *view.meant_to("pause")][:1]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        if subject.intent == "start":
            await user.click(subject)
        running = user.view
        if not (
            running.meant_to("pause") or _KEY.search(running.text) or (clocks(running) and running.meant_to("stop"))
        ):
            return None
        if clocks(running):
            later = await user.wait(tick_ms(running))
            ticking = [at for at, seconds in clocks(running).items() if clocks(later).get(at, seconds) != seconds]
            alone = subject.intent == "pause" and len(ticking) == 1
            own = [at for at in ticking if alone or at not in running.restless]
            if own and not _TIME_OF_DAY.search((later.at(own[0]) or later.root).words):
                violation = await _of_a_timer(user, own[0], running)
                return violation if violation and await _would_go_on(user, later, own[0]) else None
        return await _of_a_picture(user) if user.view.loops and not _SOUND.search(running.text) else None


async def _pause(user: PageUser) -> PageView:
    buttons, key = user.view.meant_to("pause") or user.view.meant_to("stop"), _KEY.search(user.view.text)
    if buttons or not key:
        return await user.click(buttons[0]) if buttons else user.view
    return await user.press("p" if (key[1] or key[2]).lower() == "p" else "Space")


async def _resume(user: PageUser, paused: PageView) -> bool:
    button = paused.target and user.view.at(paused.target)
    starts = [each for each in user.view.meant_to("start") if each is button] or user.view.meant_to("start")
    if paused.steps[-1].action == "press":
        await user.press(str(paused.steps[-1].value))
    elif starts or (button and button.usable):
        await user.click(starts[0] if starts else button or paused.root)
    return user.view.steps[-1].action != "wait"


async def _would_go_on(user: PageUser, running: PageView, timer: str) -> bool:
    """A simulation may have come to its end, or round to its start, just as it was paused."""
    seconds = [clocks(await user.rewind(running)).get(timer, 0)]
    for _ in range(2):
        seconds.append(clocks(await user.wait(tick_ms(running))).get(timer, 0))
    return len(set(seconds)) == 3 and sorted(seconds) in (seconds, seconds[::-1])


async def _of_a_timer(user: PageUser, timer: str, started: PageView) -> Violation | None:
    running, tick = user.view, tick_ms(started)
    paused = await _pause(user)
    later = await user.wait(tick)
    if paused is running or timer not in clocks(paused) or timer not in clocks(later):
        return None
    first, ran, held = (clocks(view)[timer] for view in (started, running, later))
    if held != clocks(paused)[timer]:
        expectation = Expectation(that="still", selector=timer, number=tick)
        return Violation(paused, later, "the timer stops", "it runs on", expectation)
    if paused.target and paused.target.intent == "stop":
        return None
    shown = (running.at(timer) or running.root).words
    if (held - ran) * (ran - first) < 0 and abs(held - ran) >= abs(ran - first):
        expectation = Expectation(that="shows", selector=timer, text=shown)
        return Violation(running, paused, "the timer stays where it was", "it goes back to its start", expectation)
    # In a simulation, a Start that stands beside Pause may launch it anew.
    if not await _resume(user, paused) or not (":" in shown or _same_button(paused, user.view)):
        return None
    resumed = user.view
    now = clocks(resumed).get(timer, held)
    # A timer may show its new reading only at its next tick.
    for view in (resumed, await user.wait(tick // 2)):
        back = clocks(view).get(timer, held) - held
        if back * (ran - first) < 0 and abs(back) >= 0.4 * abs(ran - first):
            expectation = Expectation(that="lacks", selector=timer, text=(view.at(timer) or view.root).words)
            return Violation(later, view, "the timer goes on from where it was", "it starts afresh", expectation)
    end = await user.wait(3 * tick // 2)
    gone = abs(clocks(end).get(timer, -1) - now)
    if not gone:
        expectation = Expectation(that="moves", selector=timer, number=tick)
        return Violation(later, end, "the timer goes on", "it stands still", expectation)
    keeps_time = _IN_SECONDS.search(end.text) and "speed" not in end.text.lower() and timer in clocks(end)
    if keeps_time and 3.4 < 1000 * gone / tick < 10:
        expectation = Expectation(that="lacks", selector=timer, text=(end.at(timer) or end.root).words)
        return Violation(resumed, end, "the timer keeps time", f"it goes {gone:g} s in {tick / 500:g} s", expectation)
    await _pause(user)
    return None


def _same_button(paused: PageView, resumed: PageView) -> bool:
    return paused.steps[-1].selector == resumed.steps[-1].selector


async def _pictures(user: PageUser, waits: Iterable[int] = _LOOKS_MS) -> list[dict[str, object]]:
    pictures = [await user.picture()]
    for ms in waits:
        await user.wait(ms)
        pictures.append(await user.picture())
    return pictures


def _moving(pictures: list[dict[str, object]]) -> set[str]:
    return {part for part in pictures[0] if any(later.get(part) != pictures[0][part] for later in pictures)}


async def _of_a_picture(user: PageUser) -> Violation | None:
    if not _moving(await _pictures(user, _LOOKS_MS[:1])) and not _moving(await _pictures(user, (900,))):
        return None
    running = user.view
    paused = await _pause(user)
    if paused is running:
        return None
    if not _moving(await _pictures(user, _LOOKS_MS[:1])):
        held = user.view
        if not await _resume(user, paused) or _moving(await _pictures(user, _LOOKS_MS[:1])):
            return None
        resumed = user.view
        if _moving(await _pictures(user, (3500,))) or user.view.text != resumed.text:
            return None
        expectation = Expectation(that="moves", number=_PATIENCE_MS)
        return Violation(held, user.view, "it moves again", "it stands still", expectation)
    # Stars may twinkle on. Only if all goes on exactly as it would have has the pause done nothing.
    await user.wait(_PATIENCE_MS)
    began = user.view.time
    ours, end = await _pictures(user), user.view
    if not _moving(ours):
        return None
    await user.rewind(running)
    await user.wait(round(began - running.time))
    unpaused = await _pictures(user)
    differing = [
        {part for part in one if one[part] != other.get(part)} for one, other in zip(ours, unpaused, strict=True)
    ]
    if _moving(ours) != _moving(unpaused) or any(each != differing[0] for each in differing):
        return None
    # A caption such as "Paused" may lie over a picture in which little moves.
    if differing[0] and (len(_moving(ours)) > _FEW_CELLS or len(_moving(ours) - differing[0]) < 2):
        return None
    if user.view.text != running.text and end.text == paused.text:
        return None
    return Violation(paused, end, "it stops", "it moves on as before", Expectation(that="still", number=_PATIENCE_MS))
