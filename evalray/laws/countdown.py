"""A countdown ends at zero, and a tally of finished rounds then rises by one."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import changed_figures, clocks, quote

_TALLY = re.compile(r"complete|finished|完成", re.I)
_LONGEST_SECONDS = 1800


class CountdownEnds(Law):
    rank = 16

    def subjects(self, view: PageView) -> Iterable[Part]:
        return view.meant_to("start")[:1] if len(clocks(view)) == 1 and not view.loops else ()

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        ((timer, seconds),) = clocks(user.view).items()
        await user.click(subject)
        running = await user.wait(1100)
        left = clocks(running).get(timer, seconds)
        # Half an hour of a timer that ticks once a second is cheap. Of frames it is not.
        if not left < seconds <= _LONGEST_SECONDS or [name.split()[0] for name in running.loops] != ["1000"]:
            return None
        end = await user.wait(round(1000 * left) + 3000)
        shown = end.at(timer)
        if shown and re.search(r"-\d+:-\d", shown.words):
            expectation = Expectation(that="lacks", selector=timer, text=":-")
            return Violation(running, end, "the timer ends at zero", f"it says {quote(shown.words)}", expectation)
        for old, new in changed_figures(running, end):
            counts = (
                _TALLY.search(old.label) and not old.is_percent and not re.search(r"min|time|分钟", old.label, re.I)
            )
            if counts and (new.value != old.value + 1 or new.digits == f"{old.digits}1"):
                right = f"{old.value + 1:g}"
                expectation = Expectation(that="lacks", selector=new.part.selector, text=new.digits)
                return Violation(running, end, f"the count is {right}", f"it says {quote(new.label)}", expectation)
        return None
