"""People's Playwright files, run by the real @playwright/test."""

import json
import os
import socket
from pathlib import Path

import pytest

from evalray import api
from evalray.browser.tab import Tab, Visit
from evalray.core.outcomes import Outcome, Unscorable, UsageError
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.formats.specs import SpecFolder
from evalray.pipeline.overrides import load_config
from evalray.pipeline.rewards.inputs import trl_samples
from evalray.pipeline.specs import SpecSource
from evalray.stages.explore import ScriptedChecks
from evalray.stages.explore.checks.specs import _paths_of, run_specs
from support.commands import write_rows
from support.evaluations import run_here
from support.model_server import ModelServer

FIXTURES = Path(__file__).parent / "fixtures"
SHOP = {"index.html": (FIXTURES / "app.html").read_text(), "about.html": "<h1>About us</h1>"}
HEAD = 'const { test, expect } = require("@playwright/test");\n'
CAGED = """
const fs = require("node:fs");
test("no file or variable of the host", () => {
  expect([fs.existsSync(SECRET), process.env.PYTEST_CURRENT_TEST]).toEqual([false, undefined]);
  expect(() => fs.appendFileSync(require.resolve("@playwright/test"), " ")).toThrow(/EROFS/);
});
test("no network", async ({ page }) => {
  await expect(fetch("http://127.0.0.1:PORT/")).rejects.toThrow();
  await page.goto("/");
  expect(await page.evaluate(async () => (await fetch("http://127.0.0.1:PORT/other")).status)).toBe(404);
});
test("exits", () => process.exit(0));
test("goes on", () => expect(1).toBe(1));
"""
# What one test leaves, and whether the next may still have its page.
LEFT = {
    "page.evaluate(() => { localStorage.a = sessionStorage.a = name = 'a'; console.log(missing()) }).catch(String)": 1,
    "page.evaluate(() => { history.pushState(1, '', '#a'); onpagehide = () => (localStorage.b = 1) })": 1,
    "page.hover('p').then(() => page.waitForTimeout(20_000))": 1,
    "page.evaluate(() => (document.cookie = 'a=1'))": 0,
    "page.evaluate(() => void indexedDB.open('a')).then(() => page.reload())": 0,
    "page.route('**', (route) => route.abort())": 0,
    "page.setViewportSize({ width: 300, height: 300 })": 0,
    "page.context().addInitScript('Math.random = () => 0')": 0,
    "page.keyboard.down('Shift')": 0,
    "page.mouse.down()": 0,
    "page.close()": 0,
}
AS_NEW = """
let first, last;
const state = async () => [
  localStorage.length, sessionStorage.length, name, history.length, history.state, document.cookie, innerWidth,
  Math.random(), Math.round(Date.now() / 1e4), document.querySelectorAll(":hover").length, await indexedDB.databases(),
].join();
const pair = (title, leave, isShared) => {
  test(`leaves ${title}`, async ({ page }) => {
    await page.goto("/");
    last = page._guid;
    await leave(page);
  });
  test(`after ${title}`, async ({ page }) => {
    expect([page.url(), page._guid === last, await page.consoleMessages()]).toEqual(["about:blank", isShared, []]);
    await page.goto("/");
    const now = await page.evaluate(state);
    expect(now).toBe((first ??= now));
  });
};
pair("a new context", (page) => page.reload(), false);
""" + "".join(f"pair({json.dumps(call)}, (page) => {call}, !!{shared});\n" for call, shared in LEFT.items())


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def specs(tmp_path_factory, listener):
    folder = tmp_path_factory.mktemp("specs")
    secret = tmp_path_factory.mktemp("home") / "secret"
    secret.write_text("secret")
    for path in (path for path in FIXTURES.rglob("*") if path.is_file()):
        (folder / path.relative_to(FIXTURES)).parent.mkdir(exist_ok=True)
        (folder / path.relative_to(FIXTURES)).write_bytes(path.read_bytes())
    caged = CAGED.replace("(SECRET)", f"({json.dumps(str(secret))})").replace("PORT", str(listener.getsockname()[1]))
    written = {
        "caged": caged,
        "as_new": AS_NEW,
        "no_page": "test('a', ({ page }) => page.goto('/'));"
        "test('b', ({ context }) => expect(context.pages()).toEqual([]))",
        "syntax": "test('open', () => {",
        "fixture": "test('needs one', ({ shopper }) => {});",
        "twice": "test('same', () => {}); test('same', () => {});",
        "spins": "test('spins', () => { for (;;); });",
        "clicks": "test('clicks', async ({ page }) => { await page.goto('/'); await page.click('button'); });",
    }
    for name, text in written.items():
        (folder / f"{name}.spec.js").write_text(HEAD + text)
    source = SpecSource(load_config([f"tests={folder}"]))
    source.read([*written, "shop"])
    return source


@pytest.fixture(scope="module")
async def shop(specs, explore):
    return (await explore(SHOP, ScriptedChecks(), task=specs.with_tests(Task(id="shop")))).trace


def faults(trace):
    lines = (line.text.rpartition(" › ")[2] for line in trace.logs if line.kind == "test_fault")
    return dict(line.split(": ", 1) for line in lines)


def test_each_test_has_playwright_s_verdict(shop):
    failed = {"wrong count", "no such button", "too early", "an error of the page's is no excuse", "first", "second"}
    failed.add("nor is one that the test throws again")
    assert {check.name for check in shop.checks if not check.passed} == failed, [each.found for each in shop.checks]
    assert len(shop.checks) == 13
    assert shop.coverage == ()


def test_a_failure_has_its_line_its_error_and_a_picture(shop, blobs):
    by_name = {check.name: check for check in shop.checks}
    wrong, absent = by_name["wrong count"], by_name["no such button"]
    assert (wrong.action, wrong.expected) == ("toHaveText", 'line 20: await expect(count(page)).toHaveText("7");')
    assert 'Received: "0"' in wrong.found
    assert "waiting for locator('#absent')" in absent.found
    assert blobs[wrong.screenshot].startswith(b"\xff\xd8")
    assert b'id="count"' in blobs[shop.steps[wrong.step].dom]
    assert 'since "first" failed' in by_name["second"].found


def test_a_test_that_no_page_can_pass_is_named_and_has_no_verdict(shop):
    found = faults(shop)
    assert set(found) == {"no baseline", "no matcher", "no baseline, found late", "no such name", "skipped"}
    assert "no baseline" in found["no baseline"]  # although this app fails before that line
    assert found["no matcher"] == "Playwright has no matcher toHaveInnerHTML"
    assert not set(found) & {check.name for check in shop.checks}


def test_the_libraries_that_a_test_s_page_used_are_in_the_trace(shop):
    assert {request.source for request in shop.requests} == {"package"}


@pytest.mark.parametrize(
    ("name", "reason"), [("syntax", "SyntaxError"), ("fixture", "unknown parameter"), ("twice", "2 of its tests")]
)
def test_a_file_that_does_not_load_has_no_checks(specs, name, reason):
    task = specs.with_tests(Task(id=name))
    assert task.checks == ()
    assert reason in task.spec.faults[f"{name}.spec.js"]
    assert any(reason in note for note in specs.notes([name]))


async def test_it_is_named_although_no_test_ran(tmp_path):
    (tests := tmp_path / "tests").mkdir()
    hopeless = "test('odd', () => expect(1).toBeOdd());"
    (tests / "none.spec.js").write_text(HEAD + hopeless)
    (tests / "some.spec.js").write_text(HEAD + hopeless + "test('sound', () => {});")
    answers = write_rows(tmp_path / "a.jsonl", [{"id": name, "response": "I cannot."} for name in ("none", "some")])
    with ModelServer(str) as server:
        results = await run_here(tmp_path, server, f"responses={answers}", f"tests={tests}", "recipe=checks")
    assert {each.sample.task.id: each.outcome for each in results} == {"none": "unsupported", "some": "no_app"}
    logged = api.sql(tmp_path / "store", "SELECT task_id FROM logs WHERE kind = 'test_fault' ORDER BY ALL")
    assert logged["task_id"].to_pylist() == ["none", "some"]


async def test_a_page_is_passed_on_only_if_it_is_as_new(specs, explore):
    task = specs.with_tests(Task(id="as_new"))
    trace = (await explore("<p>App<script>console.log(1)</script>", ScriptedChecks(), task=task)).trace
    assert [(check.name, check.found) for check in trace.checks if not check.passed] == []
    assert len(trace.checks) == 2 + 2 * len(LEFT)


async def test_a_test_that_takes_the_context_finds_no_page_in_it(specs, explore):
    trace = (await explore("<p>App", ScriptedChecks(), task=specs.with_tests(Task(id="no_page")))).trace
    assert [check.passed for check in trace.checks] == [True, True]


async def test_a_test_reaches_nothing_of_the_host(specs, explore, listener):
    assert os.environ["PYTEST_CURRENT_TEST"]  # as whenever the runner may have started
    task = specs.with_tests(Task(id="caged"))
    trace = (await explore("<p>App", ScriptedChecks(), task=task)).trace
    assert [(check.name, check.found) for check in trace.checks] == [
        (name, None) for name in ("no file or variable of the host", "no network", "goes on")
    ]
    assert faults(trace) == {"exits": "it ended the runner's process"}
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.slow
async def test_an_endless_loop_is_the_fault_of_whoever_wrote_it(specs, pool_with, cached_assets):
    pool, page = pool_with(deadline=1), "<button onclick='for (;;);'>Go</button>"
    async with pool.lease() as browser:
        tab = Tab(Visit(browser, cached_assets, App(files={"index.html": page.encode()})))
        assert await run_specs(tab, specs.with_tests(Task(id="spins"))) == []
        assert ["its own code did not stop" in line.text for line in tab.visit.journal.logs.values()] == [True]
        with pytest.raises(Unscorable) as hung:
            await run_specs(tab, specs.with_tests(Task(id="clicks")))
    assert hung.value.outcome is Outcome.APP_HUNG


def test_a_browser_s_folder_is_shown_only_if_it_is_its_own(tmp_path):
    assert _paths_of(tmp_path / "chrome") == (str(tmp_path / "chrome"),)
    (tmp_path / "resources.pak").touch()
    assert _paths_of(tmp_path / "chrome") == (str(tmp_path),)


def test_a_reward_finds_the_file_by_the_task_s_id(specs):
    with_file, without = trl_samples(["A", "A"], ["a", "a"], {"task_id": ["clicks", "other"]}, {}, specs)
    assert ([check.name for check in with_file.task.checks], without.task.checks) == (["clicks"], ())
    with pytest.raises(UsageError, match="column task_id"):
        trl_samples(["A"], ["a"], {}, {}, specs)


def test_a_task_gets_only_the_files_that_its_test_names_and_none_from_outside(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    folder = tmp_path / "tests"
    (folder / "lib").mkdir(parents=True)
    written = {"a.spec.js": "require('./lib'); read('secret.txt', '.env')", "lib/index.js": "read('rows.csv')"}
    for name, text in (written | dict.fromkeys(("rows.csv", "unused.csv", "b.spec.js", ".env"), "")).items():
        (folder / name).write_text(text)
    (folder / "secret.txt").symlink_to(tmp_path / "secret.txt")
    assert list(SpecFolder(str(folder)).files("a")) == ["a.spec.js", "lib/index.js", "rows.csv"]


def test_tests_that_would_not_count_are_refused(specs, tmp_path):
    with pytest.raises(UsageError, match="has no file named"):
        SpecFolder(str(tmp_path))
    with pytest.raises(UsageError, match="runs no checks"):
        SpecSource(load_config([f"tests={FIXTURES}", "recipe.explore.checks=null"]))
    with pytest.raises(UsageError, match=r"needs other\.spec\.js"):
        list(specs.notes(["other"]))
