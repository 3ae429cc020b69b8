"""Real projects, from the answer to the score. `pytest -m frameworks` adds those that take long to install."""

import codecs

import pytest

from evalray.browser.tab import Tab, Visit
from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.overrides import load_config
from evalray.pipeline.store_cache import StoreCache
from evalray.sandbox.server import serving
from evalray.stages.build import builder
from evalray.storage.store import Store
from support.projects import FOLDER, broken, sound

SLOW = ("next-export", "next-served", "create-react-app", "astro", "sveltekit", "nuxt", "angular")
KINDS = ["plain", "vite", "vue", *(pytest.param(kind, marks=pytest.mark.frameworks) for kind in SLOW)]


@pytest.fixture(scope="module")
async def evaluate(tmp_path_factory):
    store = Store.create(tmp_path_factory.mktemp("kinds") / "store")
    evaluation = Evaluation(load_config([f"responses={FOLDER}"]), StoreCache(store))

    async def evaluate(files):
        task = Task(id="tea", prompt="A tea counter with buttons")
        attempt = (await evaluation(Sample(model="m", task=task, answer=Answer(files=files)))).attempt
        assert attempt.outcome == "scored", attempt.reason
        return attempt

    yield evaluate
    await evaluation.close()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
async def test_a_sound_project_has_no_finding_and_coverage_of_its_own_files(evaluate, kind):
    trace = (await evaluate(sound(kind))).trace
    assert trace.findings == ()
    assert {each.file for each in trace.coverage} <= set(sound(kind))
    missed = {(each.file.rpartition("/")[2].partition(".")[0], *each.functions_not_run) for each in trace.coverage}
    # A build's unused modules and exports are left out. What is served as it was written counts whole.
    assert {each for each in missed if each[1:]} == ({("sums", "neverCalled:5")} if kind == "plain" else set())
    assert sum(each.functions_run for each in trace.coverage) >= 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
async def test_a_broken_project_scores_lower_with_each_defect_named(evaluate, kind):
    good, bad = await evaluate(sound(kind)), await evaluate(broken(kind))
    found = {each.kind: each for each in bad.trace.findings}
    assert sorted(each.kind for each in bad.trace.findings) == ["broken_link", "dead_control", "uncaught_error"]
    assert ("/prices" in found["broken_link"].detail, found["dead_control"].element[-11:]) == (True, '"Add a cup"')
    error = found["uncaught_error"]
    assert ("/sums." in error.file, error.line, error.source) == (True, 2, "return 2 * Object(cups).of.today;")
    assert bad.score < good.score - 20


@pytest.mark.slow
async def test_a_project_from_windows_under_a_base_with_a_lazy_view_and_a_missing_image(evaluate):
    files = sound("vite")
    for path, old, new in [
        ("vite.config.js", "{ esbuild", '{ base: "/shop/", esbuild'),
        ("src/App.jsx", "<BrowserRouter>", '<BrowserRouter basename="/shop"><img alt="" src="/teas/cup" />'),
        ("src/App.jsx", 'href="/teas', 'href="/shop/teas'),
        ("src/App.jsx", 'import Counter from "./Counter";', 'const Counter = lazy(() => import("./Counter"));'),
        ("src/App.jsx", "import {", 'import { lazy } from "react"; import {'),
        ("src/main.jsx", "<App />", "<Suspense><App /></Suspense>"),
        ("src/main.jsx", "import {", 'import { Suspense } from "react"; import {'),
        ("src/sums.ts", "return 2", "/* 🍵🍵🍵🍵 */ if (cups < 0) {\n    return 0;\n  }\n  return 2"),
    ]:
        files[path] = files[path].replace(old.encode(), new.encode())
    saved = {f"web/{path}": codecs.BOM_UTF8 + body.replace(b"\n", b"\r\n") for path, body in files.items()}
    trace = (await evaluate(saved)).trace
    assert [(each.kind, each.file, each.line) for each in trace.findings] == [("missing_asset", "web/src/App.jsx", 10)]
    assert {each.file: each.lines_not_run for each in trace.coverage if each.lines_not_run} == {"web/src/sums.ts": (3,)}


@pytest.mark.frameworks
@pytest.mark.parametrize(
    ("kind", "file", "route", "line"),
    [
        ("sveltekit", "src/routes/orders/+page.server.ts", "POST /orders", 7),
        ("nuxt", "server/api/orders.ts", "POST /api/orders", 5),
    ],
)
async def test_a_failing_route_of_a_frameworks_own_server_is_named_with_its_line(evaluate, kind, file, route, line):
    files = sound(kind)
    files[file] = files[file].replace(b"orders.pots += 1", b"Object(orders).of.today += 1")
    causes = (await evaluate(files)).trace.causes
    assert [(each.kind, each.detail.partition(" answered")[0], each.file, each.line) for each in causes] == [
        ("server_error", route, file, line)
    ]


async def test_a_stored_build_is_not_made_again(evaluate, monkeypatch):
    first = await evaluate(sound("vite"))
    monkeypatch.setattr(builder, "run_build", None)
    assert (await evaluate(sound("vite"))).app == first.app


@pytest.mark.frameworks
async def test_a_served_project_has_its_api_its_cookies_and_a_fresh_start(evaluate, pool, cached_assets):
    app = (await evaluate(sound("next-served"))).app

    async def after_clicking(selector):
        await tab.call("steps.evaluate", f"document.querySelector('{selector}').click()", 1000)
        await tab.advance(500)
        return (await tab.dom()).replace("<!-- -->", "")

    async with (
        serving(app, cached_assets) as server,
        pool.lease() as browser,
        Tab(Visit(browser, cached_assets, app, server=server)) as tab,
    ):
        for orders in (2, 1, 0):
            await tab.load()
            await tab.advance(500)
            for count in range(1, orders + 1):
                assert f"Order pots ({2 * count})" in await after_clicking("body > button")
            assert f"sencha. You ordered {2 * orders or 'nothing'}." in await after_clicking("nav a:last-child")
