"""The number beside a slider shows the slider's value."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import Figure, figures, figures_in, quote, surroundings

_MAX_SLIDERS = 3
_NUMBER = re.compile(r"-?\d*\.?\d+")


class SliderShowsValue(Law):
    rank = 55

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [each for each in view.controls if _readout(each)][:1]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        for slider in [each for each in user.view.controls if _readout(each)][:_MAX_SLIDERS]:
            if violation := await _slide(user, slider):
                return violation
        return None


def _range(slider: Part) -> list[float]:
    """Its least, present and greatest value."""
    texts = [slider.facts.get("min", "0"), slider.value or "", slider.facts.get("max", "100")]
    return [float(text) for text in texts] if slider.role == "slider" and all(map(_NUMBER.fullmatch, texts)) else []


def _readout(slider: Part) -> Figure | None:
    """The one number beside it that is its value, and is not the label of an end or of a default."""
    if not (values := _range(slider)) or values[1] in (values[0], values[2]):
        return None
    near = figures(surroundings(slider))
    page = list(slider.ancestors())[-1]
    borrowed = [_range(each)[1] for each in page.controls if _range(each) and len(near) == 1]
    equal = [figure for figure in near if figure.value == values[1] or figure.value in set(borrowed) - {0, 1}]
    alone = len(equal) == 1 and len(figures_in(equal[0].part)) == 1
    return equal[0] if alone and not re.search(r"default|默认", equal[0].label, re.I) else None


async def _slide(user: PageUser, slider: Part) -> Violation | None:
    """The readout may round the value, or follow it on another scale. It may not stay, or show another slider's."""
    before, readout = user.view, _readout(slider)
    low, value, high = _range(slider)
    target = f"{high if value < (low + high) / 2 else low:g}"
    after = await user.fill(slider, target, wait=False)
    if not readout or not _is_wrong(readout, slider, after):
        return None
    after = await user.wait(600)
    ticks = (
        len(before.like(readout.part)) > 2
        and len(figures(surroundings(slider))) > 1
        and (now := readout.later(after))
        and now.value == value
    )
    if not (shown := _is_wrong(readout, slider, after)) or ticks or after.meant_to("submit"):
        return None
    if after.text == before.text and await _draws_the_same(user, before):
        return None  # a slider that does nothing at all is a dead control, and is not counted twice
    expectation = Expectation(that="shows", selector=readout.part.selector, text=target)
    return Violation(before, after, f"it shows {target}", f"it says {quote(shown.label)}", expectation)


async def _draws_the_same(user: PageUser, before: PageView) -> bool:
    picture, ms = await user.picture(), round(user.view.time - before.time)
    await user.rewind(before)
    await user.wait(ms)
    return await user.picture() == picture


def _is_wrong(readout: Figure, slider: Part, view: PageView) -> Figure | None:
    now, moved = readout.later(view), view.at(slider)
    if not now or not moved or not _range(moved) or _range(moved)[1] in (readout.value, now.value):
        return None
    others = [_range(each)[1] for each in view.controls if each is not moved and _range(each)]
    return now if now.value == readout.value or (now.value in others and now.value not in (0, 1)) else None
