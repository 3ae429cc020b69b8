import json

from evalray.recipes.genui.catalog import read_tasks
from evalray.recipes.genui.compiler import compile_form
from evalray.recipes.genui.look import FormLook
from evalray.recipes.genui.user import SimulatedUser
from support.agents import acting, reply
from support.genui import form
from support.model_server import ModelServer
from support.roles import models_at


async def use(explore, app, *actions):
    with ModelServer(acting(*actions, then=reply("finish", blocked=False))) as server:
        async with models_at(server, "agent") as models:
            task = next(read_tasks("hotels:1", 0))
            return (await explore(app.files, SimulatedUser(), task=task, models=models)).trace


async def test_material_controls_work_under_the_virtual_clock(explore, toolchain):
    trace = await use(
        explore,
        compile_form(form("booking"), toolchain),
        *(("type", "Hotel", "Gar"), ("click", "Garden Hotel"), ("click", "Room"), ("click", "Double")),
        *(("click", "Guests"), ("click", "Ada"), ("click", "Bea"), ("press", {"key": "Escape"})),
        *(("type", "Check-in", "2025-08-01"), ("click", "Gift card"), ("click", "I agree")),
        *(("click", "Book"), ("click", "Yes")),
    )
    wanted = {"hotel": "H2", "room": "double", "guests": ["Ada", "Bea"], "day": "2025-08-01", "card": "c2"}
    assert (trace.episodes[0].ended, json.loads(trace.episodes[0].answer)) == ("submitted", wanted)
    assert (trace.findings, trace.real_time, trace.coverage) == ((), (), ())


async def test_a_submission_outlives_a_reload_and_a_crash_is_the_forms_fault(explore, toolchain):
    reloads = "export default () => <button onClick={() => (submitData('[1]'), location.reload())}>Go</button>"
    assert (await use(explore, compile_form(reloads, toolchain), ("click", "Go"))).episodes[0].answer == "[1]"
    crashes = form("returns", ("[...chosen, id]", "null"))
    episode = (await use(explore, compile_form(crashes, toolchain), ("click", "Mug"))).episodes[0]
    assert (episode.ended, "reading 'includes'" in episode.reason) == ("crashed", True)


async def test_imports_are_found_under_each_of_their_names_or_else_named(explore, toolchain):
    source = """import * as Icons from "@mui/icons-material"; import red from "@mui/material/colors/red";
    import { styled } from "@mui/material/styles"; import Chip, { chipClasses } from "@mui/material/Chip";
    import Grid from "@mui/material/Grid2"; import React, { type FC } from "react";
    const Red = styled(Chip)({ color: red[500] }), Icon = Icons[["GitHub"][0]];
    export default React.memo(() => <Grid><Icons.Add /><Icon /><Red label={chipClasses.root} /></Grid>);"""
    trace = (await explore(compile_form(source, toolchain).files, FormLook())).trace
    assert (trace.findings, trace.measurements["form_characters"]) == ((), len("MuiChip-root"))
    source = 'import { DatePicker } from "@mui/material"; export default DatePicker;'
    trace = (await explore(compile_form(source, toolchain).files, FormLook())).trace
    assert trace.findings[0].detail == "@mui/material has no export called DatePicker"
