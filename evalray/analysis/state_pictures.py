"""Pictures of the states that a run took none of, made by playing its recorded moves again.

A run takes few screenshots, since each costs time and a page can notice the frame that it takes.
"""

import json
from collections.abc import AsyncGenerator, Mapping

from evalray.analysis.stored_apps import browser_of_run, sample_rows, stored_app
from evalray.analysis.story import Row
from evalray.browser.async_scripts import with_async_order
from evalray.browser.tab import Tab, Visit
from evalray.core.outcomes import UsageError
from evalray.interaction.moves import Move, Survey, survey_page
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.pipeline.plan import SampleId
from evalray.storage.reader import Reader


async def redraw_states(reader: Reader, sample: SampleId) -> AsyncGenerator[tuple[int, bytes | None], None]:
    """Each state's first step, with a JPEG only if the replay arrived at the state that the run recorded."""
    steps = {row["step"]: row for row in sample_rows(reader, "steps", sample)}
    if not (wanted := _unpictured(steps)):
        return
    if not all(step["replay"] for step in wanted):
        raise UsageError("this run did not record its moves")
    if "server" in (sample_rows(reader, "samples", sample)[0]["real_time"] or ()):
        raise UsageError("the app needs a server of its own, which the viewer does not start")
    app = stored_app(reader, sample)
    async with browser_of_run(reader) as (pool, assets):
        await assets.prefetch(app)
        async with pool.lease() as browser, Tab(await with_async_order(Visit(browser, assets, app))) as tab:
            made: list[Row] | None = None
            for step in wanted:
                route = _route_to(step, steps)
                if made is None or route[: len(made)] != made:
                    await open_app(tab)
                    made, survey = [], await survey_page(tab)
                for move in route[len(made) :]:
                    survey = await _play(tab, move, survey)
                made = route
                yield step["step"], (await tab.screenshot()).jpeg if survey.state == step["state"] else None


def _unpictured(steps: Mapping[int, Row]) -> list[Row]:
    pictured = {step["state"] for step in steps.values() if step["screenshot"]}
    first: dict[str, Row] = {}
    for _, step in sorted(steps.items()):
        if step["episode"] == "probes" and step["state"] and step["state"] not in pictured:
            first.setdefault(step["state"], step)
    return list(first.values())


def _route_to(step: Row, steps: Mapping[int, Row]) -> list[Row]:
    """The moves since a fresh load."""
    route = [] if step["action"] == "load" else [step]
    while (earlier := json.loads(step["replay"])["after"]) is not None and earlier < step["step"]:
        route.append(step := steps[earlier])
    return route[::-1]


async def _play(tab: Tab, step: Row, survey: Survey) -> Survey:
    recorded = json.loads(step["replay"])
    control = next((each for each in survey.controls if each.path == recorded["selector"]), None)
    move, turn = Move(step["action"], control, recorded.get("option", 0)), recorded.get("turn", 0)
    if move.path == recorded["selector"] and (aim := await prepare(tab, move, turn)):
        await make_move(tab, move, turn, aim.point)
    await tab.advance(max(0, step["time_ms"] - tab.now))
    return await survey_page(tab)
