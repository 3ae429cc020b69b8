from unittest.mock import patch

import pytest

from evalray.stages.explore import FirstLook, ScriptedChecks
from evalray.stages.instrument import measure_coverage
from evalray.stages.instrument.outline import outline
from support.scripted import holds, run, step, task_of, value


@pytest.fixture
def coverage(explore):
    async def coverage(page, **checks):
        activity = ScriptedChecks() if checks else FirstLook()
        trace = (await explore(page, activity, task=task_of(checks))).trace
        return {each.file: each for each in trace.coverage}

    return coverage


def counts(file):
    return (file.functions_run, file.functions), (file.statements_run, file.statements)


NESTED = """<script>
function used(flag) {
  if (flag) {
    return 1;
  }
  const inner = () => 2;
}
function unused() {
  function deep() { return () => 3; }
}
used(false); // 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀 汉字
const curried = (a) => (b) => a + b; curried(1);
</script>"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("place", ["page", "file", "file with a byte-order mark"])
async def test_functions_inside_one_that_never_ran_count(coverage, ending, place):
    text = NESTED.replace("\n", ending)
    code = "\ufeff" * ("mark" in place) + text.removeprefix("<script>").removesuffix("</script>")
    files = {"index.html": text} if place == "page" else {"index.html": "<script src=a.js></script>", "a.js": code}
    [file] = (await coverage(files)).values()
    assert file.functions_not_run == ("inner:6", "unused:8", "deep:9", "(anonymous):9", "(anonymous):12")
    assert counts(file) == ((2, 7), (6, 11))
    assert file.lines_not_run == (4, 6, 9, 12)


async def test_classes(coverage):
    page = """<script>class Shape {
      side = 2;
      static make() { return new Shape() }
      constructor() {}
      get area() { return this.side ** 2 }
      set area(value) {}
      *corners() {}
      async load() { await 0; return 1 }
    }
    class Unused { side = 3; grow = () => {} }
    Shape.make().load(); Shape.make().area</script>"""
    [file] = (await coverage(page)).values()
    assert file.functions_not_run == ("area:6", "corners:7", "grow:10")
    assert counts(file) == ((4, 7), (7, 9))


async def test_handlers_count_whether_or_not_they_fire(coverage):
    page = """<button id="a" onclick="if (1 &lt; 2) n++; else n--">A</button>
    <button id="b" onclick="n = 5">B</button>
    <p onmouseover="[1].map((x) => x)" once="not code" online="yes">C</p><script>n = 0</script>"""
    [file] = (await coverage(page, a=[step("click", "#a")], b=[holds("typeof b.onclick", "function")])).values()
    assert file.functions_not_run == ("onclick:2", "onmouseover:3", "(anonymous):3")
    assert counts(file) == ((1, 4), (3, 7))


async def test_every_load_adds_to_the_total(coverage):
    files = {
        "index.html": "<script>function a() {} function b() {} function c() {} function d() {}</script>",
        "next.html": "<script>(function e() {})()</script>",
    }
    found = await coverage(
        files, a=[run("a(); document.cookie = 'a=1'")], b=[run("b(); location = 'next.html'")], c=[run("c()")]
    )
    assert [file.functions_not_run for file in found.values()] == [("d:1",), ()]


async def test_a_handler_counts_after_its_document_is_collected(open_tab):
    async with open_tab('<p id="a" onclick="go(1)"><p onclick="go(2)"><script>go = Number</script>') as tab:
        await value(tab, "a.click()")
        await tab.load()
        await tab.page.session.send("HeapProfiler.collectGarbage")
    [file] = measure_coverage(tab.visit.app, tab.visit.executions)
    assert counts(file) == ((1, 2), (2, 3))


@pytest.mark.parametrize(("then", "debugged"), [("0", False), ("a.remove()", True), ("a.onclick = b.onclick", True)])
async def test_handlers_of_one_length_are_told_apart_and_need_the_debugger_only_once_gone(open_tab, then, debugged):
    page = '<p id="a" onclick="go(1)">\n<p id="b" onclick="go(2)">\n<p onclick="go(((">\n<script>go = Number</script>'
    async with open_tab(page) as tab:
        await value(tab, f"(a.click(), {then}, 0)")
        with patch.object(tab.page.session, "send", wraps=tab.page.session.send) as send:
            await tab.load()
    [file] = measure_coverage(tab.visit.app, tab.visit.executions)
    assert file.functions_not_run == ("onclick:2", "onclick:3")
    assert any(call.args == ("Debugger.enable",) for call in send.call_args_list) is debugged
    assert not tab.visit.journal.logs


async def test_only_the_app_pays_for_counting_branches(open_tab):
    async with open_tab("<script>if (window.a) b()</script>") as tab:
        await tab.load()
        scripts = (await tab.page.session.send("Profiler.takePreciseCoverage"))["result"]
    ours = max(scripts, key=lambda each: len(each["functions"]))
    assert not any(each["isBlockCoverage"] for each in ours["functions"])
    assert [each["functions"][0]["isBlockCoverage"] for each in scripts if each["url"]] == [True]


async def test_modules_count_and_libraries_and_data_do_not(coverage):
    files = {
        "index.html": """<script src="lib.min.js"></script><script src="vendor/lib.js"></script>
        <script type="application/json">{"a": 1}</script><script type="x-shader/x-vertex">void main() {}</script>
        <script type="module">import { one } from "./parts.js"; one()</script>""",
        "parts.js": "export function one() {}\nexport default function two() {}",
        "lib.min.js": "function a() {}",
        "vendor/lib.js": "function b() {}",
    }
    found = await coverage(files)
    assert {path: counts(file) for path, file in found.items()} == {
        "index.html": ((0, 0), (1, 1)),
        "parts.js": ((1, 2), (0, 0)),
    }


async def test_a_script_that_was_cut_off_counts_as_not_run(coverage):
    [file] = (await coverage("<script>(function a() {})()</script><script>function b() {}\nb(); function c(")).values()
    assert (file.functions_run, file.functions_not_run) == (1, ("b:1",))


async def test_a_script_that_names_itself_is_still_the_apps(coverage):
    [file] = (await coverage("<script>(function a() {})()\n//# sourceURL=app.js\n</script>")).values()
    assert counts(file) == ((1, 1), (1, 1))


@pytest.mark.parametrize("page", ["<p>No code", '<script type="text/babel">const a = () => <p/></script>'])
async def test_what_cannot_be_measured_has_no_figure(explore, page):
    assert (await explore(page, FirstLook())).trace.function_coverage is None


def test_types_are_no_functions():
    text = """interface Posts {
      groups: import('@/tags').Group[];
      remove: (id: string) => void;
      like: (id: string) => void;
    }
    export const load = () => import('./page').then(show);"""
    assert [site.name for site in outline(text, "tsx").functions] == ["load"]
