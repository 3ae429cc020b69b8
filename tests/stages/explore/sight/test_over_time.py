"""Faults that take a walk, or some time, to tell from what has only not happened yet."""
# ruff: noqa: E501 - tables of pages, one to a line

import pytest

from evalray.stages.explore import FirstLook, Probes, Viewports
from support.pages import WORKS, found, page

CANVAS = '<canvas id="c" width="400" height="200"></canvas><script>const pen = c.getContext("2d")</script>'
SCREEN = '<canvas id="c" width="640" height="360" style="position: fixed; inset: 0; width: 100%; height: 100%"></canvas><p style="position: fixed; color: white">Score 0</p>'
FADES = """<style>.fade { opacity: 0; margin-top: 900px; transition: opacity .4s } .show { opacity: 1 }</style>
<section class="fade"><h2>Prices</h2><p>A rye loaf costs 4.20</p></section><div style="height: 3000px"></div><script>
new IntersectionObserver(([{ target, isIntersecting }]) => target.classList.toggle("%s", isIntersecting)).observe(document.querySelector(".fade"))
</script>"""
BARS = (
    '<div id="b" style="display: flex; align-items: end; height: 200px">'
    + '<p style="height: %(height)s"><i style="display: block; height: 60%%; width: 40px; background: teal"></i>May</p>'
    * 3
    + "</div>"
)
OVERPRINT = '<p style="margin: 0">Revenue this quarter</p><p style="margin-top: -16px">Costs of the last year</p>'

WALKED = {
    "a curve at NaN between its axes": (
        WORKS + CANVAS + "<script>pen.strokeRect(5, 5, 390, 190); for (const x of [1, 2, 3]) pen.lineTo(x, NaN); pen.stroke()</script>",
        ["empty_canvas canvas#c"],
    ),
    "a ball that Start loses": (
        CANVAS + """<button onclick="requestAnimationFrame(frame)">Start</button><script>let x = 9, last; pen.fillRect(0, 0, 9, 40);
        function frame(now) { x += now - last; last = now; pen.fillRect(0, 0, 9, 80); pen.fillRect(x, 9, 9, 9); requestAnimationFrame(frame) }</script>""",
        ["empty_canvas canvas#c"],
    ),
    "bars that are shares of no height": (WORKS + BARS % {"height": "auto"}, ["empty_canvas div#b"]),
    "bars that are shares of a height": (WORKS + BARS % {"height": "150px"}, []),
    "a section that its observer cannot see": (
        WORKS + FADES.replace("opacity: 0", "display: none") % "show",
        ["unrevealed_content section.fade"],
    ),
    "a canvas that is never drawn on": (WORKS + CANVAS, ["empty_canvas canvas#c"]),
    "a ball at NaN between its walls": (
        WORKS + CANVAS + "<script>pen.strokeRect(5, 5, 390, 190); for (const x of [NaN, NaN]) pen.arc(x, 9, 9, 0, 7)</script>",
        ["empty_canvas canvas#c"],
    ),
    "bars of no height": (WORKS + '<svg id="s" width="400" height="200"><rect width="9" height="NaN"/></svg>', ["empty_canvas svg#s"]),
    "a chart's holder": (WORKS + '<div id="plot" style="width: 400px; height: 300px"></div>', ["empty_canvas div#plot"]),
    "a canvas of no height": (
        WORKS + '<div id="d"></div>' + CANVAS + "<script>c.height = d.clientHeight; pen.fillRect(0, 0, 9, 9)</script>",
        ["empty_canvas canvas#c"],
    ),
    "a scene that is only cleared": (
        SCREEN + '<script>const gl = c.getContext("webgl"); gl.clearColor(0, 0, .3, 1); gl.clear(gl.COLOR_BUFFER_BIT)</script>',
        ["empty_scene canvas#c"],
    ),
    "a canvas that a click fills": (CANVAS + '<button onclick="pen.fillRect(9, 9, 2, 2)">Plot</button>', []),
    "a canvas that is filled late": (WORKS + CANVAS + "<script>setTimeout(() => pen.fillRect(9, 9, 9, 9), 5000)</script>", []),
    "a pad": (WORKS + CANVAS + "<script>c.onpointerdown = (e) => e.pressure > 0.9 && pen.fillRect(9, 9, 9, 9)</script>", []),
    "a large canvas, with the drawing far below it": (
        WORKS + '<canvas id="main" width="1000" height="700" style="display: block"></canvas>' + CANVAS + "<script>pen.fillRect(9, 9, 9, 9)</script>",
        ["empty_canvas canvas#main"],
    ),
    "a spare canvas": (WORKS + CANVAS + '<script>pen.fillRect(9, 9, 9, 9)</script><canvas></canvas>', []),
    "a canvas that waits for a formula": (
        CANVAS + """<input oninput="if (this.value === 'y=x') plot()"><script>function plot() { pen.fillRect(9, 9, 9, 9) }\n</script>""",
        [],
    ),
    "a layer for confetti": (WORKS + '<canvas style="position: fixed; inset: 0; width: 100%; height: 100%; pointer-events: none"></canvas>', []),
    "a canvas that waits for a file": (WORKS + CANVAS + '<input hidden type="file">', []),
    "a section that never fades in": (WORKS + FADES % "shown", ["unrevealed_content section.fade"]),
    "a section that stays withheld": (
        WORKS + FADES.replace("opacity: 0", "visibility: hidden") % "show",
        ["unrevealed_content section.fade"],
    ),
    "a section that shows while it is in view": (WORKS + FADES % "show", []),
    "an overlap in two states": (
        f'<button onclick="o.hidden = false; o.append(\'more \')">Show</button><div id="o" hidden>{OVERPRINT}</div>',
        ["overlapping_text p"],
    ),
    "markup that a person typed": ('<input oninput="p.textContent = `**${this.value}**`" value="**Bold text**"><p id="p"></p>', []),
}  # fmt: skip


@pytest.mark.parametrize("name", WALKED)
async def test_what_a_walk_finds(explore, name):
    body, expected = WALKED[name]
    assert [each for each in found(await explore(page(body), Probes())) if each != "dead_control body"] == expected


async def test_a_fault_that_every_activity_sees_is_one_finding_with_a_picture_of_it(explore, blobs):
    seen = await explore(
        page(WORKS + '<div style="height: 2000px"></div>' + OVERPRINT), FirstLook(), Viewports(), Probes()
    )
    (finding,) = seen.trace.findings
    assert (finding.kind, finding.step, finding.line) == ("overlapping_text", 0, 1)
    assert blobs[finding.screenshot] != blobs[seen.trace.steps[0].screenshot]


async def test_what_is_off_every_screen_is_one_finding(explore):
    html = page('<style>html { overflow: hidden }</style><p style="position: absolute; left: 1400px">Main result</p>')
    assert found(await explore(html, FirstLook(), Viewports())) == ["offscreen_content p"]


@pytest.mark.parametrize(("limit", "expected"), [("Infinity", ["growing_layout canvas#c"]), ("900", [])])
async def test_a_layout_that_grows_without_end(explore, limit, expected):
    script = f"new ResizeObserver(() => requestAnimationFrame(() => c.height = Math.min({limit}, box.offsetHeight))).observe(box)"
    seen = await explore(
        page('<div id="box"><h2>Rain</h2><canvas id="c"></canvas></div>', script), FirstLook(), Viewports(sizes=())
    )
    assert found(seen) == expected


async def test_a_page_without_a_style_sheet_that_we_lack_is_not_judged_by_its_looks(explore):
    html = page('<link rel="stylesheet" href="https://static.unknown-host.org/site.css">' + OVERPRINT)
    assert found(await explore(html, FirstLook(), Viewports(sizes=()))) == []


async def test_pictures_from_a_host_that_has_shut_down_are_one_finding(explore):
    hosts = ("via.placeholder.com", "via.placeholder.com", "placehold.co")
    html = page("".join(f'<img src="https://{host}/{90 + size}">' for size, host in enumerate(hosts)))
    (finding,) = (await explore(html, FirstLook(idle_ms=0))).trace.findings
    assert finding.kind == "missing_asset"
    assert finding.detail.endswith("/90: this service for placeholder pictures has shut down (1 more like it)")
