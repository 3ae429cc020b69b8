"""Starting twice, or starting again, does not double the speed."""

from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import clocks

_MEASURE_MS = 3000
_LOOK_MS = 250


class SpeedStays(Law):
    rank = 14

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [*view.meant_to("start")[:1], *view.meant_to("reset")[:1]]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        first = user.view
        once = await user.click(subject)
        button = once.at(subject)
        if button and button.intent == "pause":
            button = (await user.click(button)).at(subject)
        if not button or not button.usable or button.intent != subject.intent:
            return await goes_faster(user, first) if subject.intent == "reset" else None
        await user.click(button)
        return await goes_faster(user, once) if once.loops else None


async def goes_faster(user: PageUser, single: PageView) -> Violation | None:
    """The app has one more of a loop than it had. It is accused if it goes slower without that one."""
    doubled = user.view
    name = next((name for name, count in single.loops.items() if doubled.loops[name] > count), None)
    if not name or doubled.loops[name] > 6:
        return None
    ms = _MEASURE_MS if clocks(doubled) or not await user.picture() else _LOOK_MS
    end = await user.wait(ms)
    picture = await user.picture()
    if end.loops[name] <= single.loops[name]:
        return None
    await user.rewind(doubled)
    await user.thin_loops(name, single.loops[name])
    alone = await user.wait(ms)
    other = await user.picture()
    differing = sum(other.get(part) != value for part, value in picture.items())
    if differing < 2 and alone.text == end.text:
        return None
    expectation = Expectation(that="loops", number=sum(single.loops.values()))
    happened = "a second loop runs beside the first, so it goes faster"
    return Violation(doubled, end, "it runs at the same speed as before", happened, expectation)
