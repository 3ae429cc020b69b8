"""Which of the first screen's fields have no bearing on what the page shows."""

from evalray.exploring import Activity, Script, Tab, Trace
from evalray.judging import Models, Task
from evalray.recipes import Attempt, SampleContext, content_key

_FIELDS = Script(__name__, "fields.js")
_SETTLE_MS = 600
_BUTTONS = 4


class IgnoredFields(Activity):
    """The page is used once, and then again for each field with only that one changed."""

    texts: bool = False  # whether to vary text fields too, and not only numbers, sliders and selects

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        names, usual = await _use(tab, varied=-1, texts=self.texts)
        ignored = [name for at, name in enumerate(names) if (await _use(tab, varied=at, texts=self.texts))[1] == usual]
        out_of_reach = len(ignored) == len(names) and (len(names) > 1 or len(set(usual)) == 1)
        return Trace(measurements={} if out_of_reach else dict.fromkeys(ignored, 1))


async def _use(tab: Tab, *, varied: int, texts: bool) -> tuple[list[str], list[str]]:
    """The fields' names, and a digest of the page at first, when they are filled in, and after each button."""

    async def read() -> str:
        await tab.advance(_SETTLE_MS)
        return content_key(await tab.call("amounts.read", script=_FIELDS))

    await tab.load()
    pages = [await read()]
    names = await tab.call("amounts.fill", varied, texts) or []
    pages.append(await read())
    for index in range(_BUTTONS if names else 0):
        if not await tab.call("amounts.press", index):
            break
        pages.append(await read())
    return names, pages


async def ignored_fields(attempt: Attempt, task: Task, context: SampleContext, *, texts: bool) -> list[str]:
    if attempt.app is None:
        return []
    return list((await context.explore(attempt.app, task, [IgnoredFields(texts=texts)])).trace.measurements)
