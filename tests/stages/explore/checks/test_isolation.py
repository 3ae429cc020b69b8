import random

import pytest

from evalray.stages.explore import ScriptedChecks
from support.scripted import failures, holds, run, step, task_of, wait

PAGE = """<!doctype html><body style="height: 3000px; margin: 0" onmouseover="window.hovered = true">
<button style="width: 100%; height: 99px">Press</button><input id="field"><input id="box" type="checkbox">
<div id="pane" style="height: 50px; overflow: auto"><p style="height: 500px"></div><iframe srcdoc="<p>"></iframe>"""
DATABASE = "new Promise((done) => (indexedDB.open('saved').onsuccess = () => done()))"
SAVE = "localStorage.a = sessionStorage.a = window.name = 1"
UNSAVED = "localStorage.length + sessionStorage.length + window.name.length === 0"
NO_DATABASE = "indexedDB.databases().then((all) => !all.length)"
# What a check leaves behind, and what is true of a page that has none of it.
TRACES = {
    "web storage": ([run(SAVE)], UNSAVED),
    "cookie": ([run("document.cookie = 'a=1'")], "!document.cookie"),
    "database": ([run(DATABASE)], NO_DATABASE),
    "cache": ([run("caches.open('a')")], "caches.keys().then((all) => !all.length)"),
    "file system": (
        [run("navigator.storage.getDirectory().then((root) => root.getFileHandle('a', {create: true}))")],
        "navigator.storage.getDirectory().then((root) => root.getFileHandle('a')).then(() => 0, () => true)",
    ),
    "database of a worker": (
        [
            run(f"""new Promise((done) => {{ const code = `{DATABASE}.then(() => postMessage(1))`;
            new Worker(URL.createObjectURL(new Blob([code]))).onmessage = () => done() }})""")
        ],
        NO_DATABASE,
    ),
    "cookie before a reload": ([run("document.cookie = 'a=1'; location.reload()")], "!document.cookie"),
    "saved on unload": ([run(f"onbeforeunload = onpagehide = onunload = () => {{ {SAVE} }}; 0")], UNSAVED),
    "saved by a frame on unload": ([run(f"frames[0].onpagehide = () => {{ {SAVE} }}; 0")], UNSAVED),
    "cookie on unload": ([run("onpagehide = () => (document.cookie = 'a=1'); 0")], "!document.cookie"),
    "error on unload": ([run("onpagehide = () => null.x; 0")], "true"),
    "viewport": ([step("resize", width=375, height=667)], "innerWidth === 1280 && innerHeight === 720"),
    "scroll": ([step("scroll", amount=900), run("pane.scrollTop = 99")], "scrollY + pane.scrollTop === 0"),
    "form": ([step("type", "#field", text="a"), step("check", "#box")], "!field.value && !box.checked"),
    "hover": ([step("hover", "button")], "!window.hovered && !document.querySelector('button:hover')"),
    "focus": ([step("click", "#field")], "document.activeElement === document.body && document.hasFocus()"),
    "history": (
        [run("history.pushState(1, '', '#a'); history.pushState(2, '', '/b')")],
        "history.length === 1 && history.state === null && !location.hash",
    ),
    "history state": (
        [run("history.replaceState(1, ''); history.scrollRestoration = 'manual'")],
        "history.state === null && history.scrollRestoration === 'auto'",
    ),
    "time": ([wait(5000), run("location.reload()")], "Date.now() - Date.UTC(2025, 5, 15, 10, 30, 45) < 1000"),
}


@pytest.mark.parametrize("name", TRACES)
async def test_a_check_leaves_nothing_for_the_next(explore, name):
    steps, clean = TRACES[name]
    checks = {
        "soils": [*steps, holds("true")],
        "finds": [wait(200), step("assert_screenshot_not_blank"), holds(clean), step("assert_console_clean")],
    }
    assert failures(await explore(PAGE, ScriptedChecks(share_loads=False), task=task_of(checks))) == {}


async def test_checks_that_only_read_share_one_load(explore):
    task = task_of(
        {"a": [holds("1 < 2")], "b": [wait(50), holds("true")], "c": [wait(90), step("assert_visible", "p")]}
    )
    for share_loads, loads in ((True, 1), (False, 3)):
        trace = (await explore(PAGE, ScriptedChecks(share_loads=share_loads), task=task)).trace
        assert sum(each.action == "load" for each in trace.steps) == loads


# Every way in which the page hears of time, each writing down when it did.
RESTLESS = """<!doctype html><style>
  html { scroll-behavior: smooth } p { width: 50px; height: 50px; background: red; transition: width 0.4s linear }
  .wide { width: 900px } #bar:hover { height: 90px } @keyframes fade { to { opacity: 0 } }
</style><button id="grow" onclick="bar.classList.toggle('wide')">Grow</button><a href="#end">Down</a><input>
<button id="fade" onclick="setTimeout(() => (this.style.animation = 'fade 0.2s 0.1s 2'), 30)">Fade</button>
<p id="bar"></p><p id="slow"></p><div style="height: 2000px"></div><h1 id="end">End</h1><script>
  log = []; frame = 0;
  const note = (what) => log.push(what + Math.round(performance.now()));
  for (const type of ["transitionend", "animationstart", "animationend", "scroll", "resize", "keydown", "input"])
    addEventListener(type, () => note(type[0]));
  new IntersectionObserver(() => note("seen")).observe(end);
  new ResizeObserver(() => note("size")).observe(bar);
  setInterval(() => (end.textContent = Math.random()), 170);
  (function loop() { if (++frame % 23 === 0) slow.classList.toggle("wide"); requestAnimationFrame(loop) })();
</script>"""
MOVES = [
    *(step("click", each) for each in ("#grow", "#fade", "a", "#nothing", "text=Grow")),
    step("hover", "#bar"),
    step("type", "input", text="a"),
    step("press_key", key="a"),
    step("resize", width=600, height=400),
    run("bar.classList.add('wide')"),
    step("assert_screenshot_not_blank"),
    step("assert_text_contains", "h1", text="[0-9]"),
    holds("log.length < 9"),
]
# Fails on any page, so that the result shows the state in which the check ended.
STATE = holds("JSON.stringify([frame, slow.offsetWidth, bar.offsetWidth, scrollY, end.textContent, log])", "")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
async def test_sharing_loads_changes_no_result(explore, seed):
    chance = random.Random(seed)
    openings = [chance.choices(MOVES, k=length) for length in (0, 1, 1)]
    checks = {
        str(number): [
            *chance.choice(openings),
            wait(chance.randrange(400)),
            *chance.choices(MOVES, k=number % 2),
            STATE,
        ]
        for number in range(8)
    }

    async def results(share_loads):
        trace = (await explore(RESTLESS, ScriptedChecks(share_loads=share_loads), task=task_of(checks))).trace
        return [(check.passed, check.failed_at, check.found) for check in trace.checks]

    assert await results(True) == await results(False)
