"""Load a form and count what is in it, as the browser tells a screen reader."""

from evalray.exploring import BLANK_PAGE, Activity, Tab, Trace, record
from evalray.judging import Models, Task
from evalray.recipes import well_formed

_SETTLE_MS = 2000  # forms like to pretend that they are loading
_FIELDS = {"textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton"}
_DATES = {"Date", "DateTime", "InputTime"}  # each has parts of the browser's own, which are not counted
_CONTROLS = {*_FIELDS, *_DATES, "button", "link", "tab", "menuitem", "ColorWell"}


async def open_form(tab: Tab) -> None:
    await tab.stop_counting()  # nothing reads a form's coverage, and counting through Material UI is slow
    await tab.load()
    await tab.advance(_SETTLE_MS)


async def told(tab: Tab, what: str) -> str:
    """The form's "submission" or "failure" so far: see js/host.js."""
    found = await tab.peek(f"window.evalrayForm?.{what}()")
    return well_formed(str(found["value"])) if found else ""


class FormLook(Activity):
    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await open_form(tab)
        step = await record(tab, "load", "load", screenshot=await tab.screenshot(), with_dom=True, keyframe=True)
        if failure := await told(tab, "failure"):
            return Trace(findings=(BLANK_PAGE.finding(step.step, failure),))
        nodes = {node["nodeId"]: node for node in (await tab.page.session.send("Accessibility.getFullAXTree"))["nodes"]}
        counts = dict.fromkeys(("controls", "fields", "unnamed", "characters"), 0.0)
        waiting = list(nodes)[:1]
        while waiting:
            node = nodes.get(waiting.pop(), {})
            role, name = (str(node.get(part, {}).get("value", "")).strip() for part in ("role", "name"))
            if not node.get("ignored"):
                counts["controls"] += role in _CONTROLS
                counts["fields"] += role in _FIELDS | _DATES
                counts["unnamed"] += role in _CONTROLS and not name.strip("\u200b")  # an empty select holds one
                counts["characters"] += len(name) * (role == "StaticText")
            waiting += [] if role in _DATES else node.get("childIds", [])
        return Trace(measurements={f"form_{name}": count for name, count in counts.items()})
