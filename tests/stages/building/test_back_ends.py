"""Apps with servers of their own, and apps at an address, in a browser."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from evalray.browser.journal import Journal
from evalray.browser.relay import Relay
from evalray.core.origins import ORIGIN
from evalray.core.outcomes import UsageError
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.formats.app_files import read_project
from evalray.formats.checks import parse_checks
from evalray.formats.targets import allowed_origins, read_target
from evalray.models import Models
from evalray.sandbox.exchange import Server, ServerReply
from evalray.sandbox.server import serving
from evalray.stages.build import Builder
from evalray.stages.build.servers.crawl import crawl
from evalray.stages.explore import Explorer, FirstLook, Probes, ScriptedChecks
from evalray.stages.explore.findings import missing_route

FOLDER = Path(__file__).parents[2] / "support/back_ends"


def shows(selector, text):
    return {"action": "assert_text_contains", "selector": selector, "text": text}


def adds_one(*more):
    steps = [shows("#count", "0 teas"), {"action": "click", "selector": "#add"}, shows("#count", "1 teas"), *more]
    return Task(id="t", checks=parse_checks([{"id": name, "steps": steps} for name in "ab"]))


@pytest.fixture
def use(pool, cached_assets):
    async def use(app, task, *activities):
        exploration, _ = await Explorer(activities, pool, cached_assets)(app, task, Models())
        assert not exploration.failure, exploration.reason
        return exploration.trace

    return use


def faults(trace):
    return {(each.kind, each.detail, each.file, each.line) for each in trace.findings}


def lacks(route):
    return f"the page calls {route}, and the server has no such route"


async def test_express_starts_afresh_for_each_check_and_its_faults_name_their_lines(build, use):
    app = await build(read_project(FOLDER / "express"))
    trace = await use(app, adds_one(), FirstLook(), Probes(steps=6), ScriptedChecks())

    assert [check.passed for check in trace.checks] == [True, True]
    unread = "TypeError: Cannot read properties of undefined (reading 'size')"
    assert faults(trace) == {
        ("server_error", f"POST /api/brew answered 500: {unread}", "server.js", 12),
        ("server_error", "POST /api/spill crashed the server: ReferenceError: spilled is not defined", "server.js", 13),
        ("missing_route", lacks("POST /api/pour"), "public/index.html", 18),
    }
    assert any(log.kind == "server" and "at server.js:12" in log.text for log in trace.logs)


@pytest.mark.slow
async def test_flask_keeps_its_session_and_forgets_what_a_link_wrote(build, use):
    app = await build(read_project(FOLDER / "flask"))
    trace = await use(app, adds_one(shows("#said", "Enjoy")), FirstLook(), Probes(steps=6), ScriptedChecks())

    assert [check.passed for check in trace.checks] == [True, True]
    assert faults(trace) == {
        ("server_error", "POST /brew answered 500: sqlite3.OperationalError: no such table: pots", "app.py", 11),
        ("missing_route", lacks("POST /add"), "templates/index.html", 9),
        ("uncaught_error", "ReferenceError: spoon is not defined", "templates/index.html", 15),
    }


@pytest.mark.frameworks
async def test_a_vite_front_end_reaches_its_server_through_the_dev_proxy(build, use):
    server = """require("http").createServer((q, r) => r.end(`asked for ${q.url}`)).listen(4000);"""
    proxy = """{ "/data": { target: "http://localhost:4000", rewrite: (path) => path.replace(/^\\/data/, "/v1") } }"""
    files = read_project(FOLDER.with_name("projects") / "vite") | {
        "index.html": """<p id="said"></p><script type="module">
            fetch("/data/teas").then((reply) => reply.text()).then((text) => (said.textContent = text));</script>""",
        "vite.config.js": f"export default {{ server: {{ proxy: {proxy} }} }};",
        "api/package.json": "{}",
        "api/server.js": server,
    }
    task = Task(id="t", checks=parse_checks([{"id": "a", "steps": [shows("#said", "asked for /v1/teas")]}]))
    assert (await use(await build(files), task, ScriptedChecks())).checks[0].passed


async def test_a_home_page_that_fails_is_blank_because_of_it(build, use):
    server = """require("http").createServer((q, r) => {\n r.statusCode = 500; r.end("no pot") }).listen(4000);"""
    trace = await use(await build({"server.js": server, "views/a.ejs": ""}), Task(id="t"), FirstLook(), Probes())
    assert [(each.detail, each.file, each.line) for each in trace.causes] == [
        ("GET / answered 500: no pot", "server.js", 2)
    ]
    assert [each.kind for each in trace.consequences(trace.causes[0])] == ["blank_page"]


@pytest.mark.slow
async def test_forms_that_look_alike_are_each_sent_to_their_own_route(build, use):
    server = """const menu = [..."abcd"].map((page) => `<a href="/${page}">Page ${page}</a>`).join(" ");
    require("http").createServer((q, r) => {
        r.writeHead(q.method === "POST" ? 500 : 200, { "Content-Type": "text/html" });
        r.end(`<nav>${menu}</nav><form method="post" action="/save${q.url}"><button>Save ${q.url}</button></form>`);
    }).listen(4000);"""
    trace = await use(await build({"server.js": server, "views/a.ejs": ""}), Task(id="t"), FirstLook(), Probes())
    failing = {finding.detail.split()[1] for finding in trace.findings if finding.kind == "server_error"}
    assert failing == {f"/save/{page}" for page in ("", *"abcd")}


async def test_a_server_that_listens_before_it_is_ready_may_finish_first(build):
    server = """let ready; const began = process.cpuUsage();
    require("http").createServer((q, r) => r.setHeader("Content-Type", "text/html").end(`<p>${ready}`)).listen(4000);
    (function work() { process.cpuUsage(began).user < 250000 ? setImmediate(work) : (ready = "Teas"); })();"""
    assert (await build({"server.js": server, "views/a.ejs": ""})).files == {"index.html": b"<p>Teas"}


async def test_a_request_that_hangs_spoils_no_other_and_cookies_follow_the_server(build, cached_assets):
    server = """let open; require("http").createServer((q, r) => {
        if (q.url === "/open") r.setHeader("Set-Cookie", `tea=${(open = 1)}`);
        if (q.url === "/key") return r.writeHead(500).end("OPENAI_API_KEY is not set");
        if (q.url !== "/events" && (q.url !== "/pour" || open)) r.end(q.headers.cookie);
    }).listen(4000);"""
    app = await build({"server.js": server, "views/a.ejs": ""}, seconds=2)
    async with serving(app, cached_assets) as running:
        relay = Relay(running, app, Journal())

        async def ask(method, url, **headers):
            return await relay.answer({"method": method, "url": url, "headers": headers}, "Fetch")

        assert (await ask("POST", f"{ORIGIN}/pour")).fault.kind == "error"
        assert (await ask("GET", f"{ORIGIN}/events", Accept="text/event-stream")).fault.kind == "refused"
        assert (await ask("GET", f"{ORIGIN}/key")).fault.kind == "refused"
        await ask("POST", "http://localhost:4000/open")
        assert (await ask("POST", f"{ORIGIN}/pour", Cookie="own=1")).body == b"own=1; tea=1"


@pytest.mark.parametrize(("path", "line"), [("/tea", 4), ("/tea/7", 3), ("/v1/tea/all", 5), ("/pot", None)])
def test_a_missing_route_is_cited_where_the_page_names_that_path(path, line):
    page = (
        b'get("/teas", "/pots", "/old/tea")\nget("/tea/all/hot")\nget(`/tea/${id}`)\nget("/tea")\nget("/v1/tea/all?a")'
    )
    journal = Journal()
    journal.log("no_route", lacks(f"GET {path}"))
    assert [found.line for found in missing_route.in_journal(journal, App(files={"index.html": page}))] == [line]


FASTAPI = {
    "main.py": """from fastapi import FastAPI, HTTPException, responses
app = FastAPI()
@app.get("/")
def home(): return responses.HTMLResponse("<p>Teas")
@app.get("/none")
def none(): raise HTTPException(404)
@app.get("/brew")
async def brew(): return 1 / 0
"""
}
DJANGO = {
    "manage.py": """import os, django.core.management
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.core.management.execute_from_command_line()""",
    "settings.py": """SECRET_KEY, ROOT_URLCONF, ALLOWED_HOSTS, STATIC_URL = "a", "urls", ["localhost"], "/static/"
INSTALLED_APPS = ["teas"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}""",
    "teas/models.py": "from django.db import models\nclass Tea(models.Model): pass",
    "urls.py": """from django import http, shortcuts, urls
from teas.models import Tea
def home(request): return http.HttpResponse(f"<p>Teas{Tea.objects.count() or ''}")
def none(request): return shortcuts.get_object_or_404(Tea)
def brew(request): return 1 / 0
urlpatterns = [urls.path("", home), urls.path("none", none), urls.path("brew", brew)]""",
}
NATIVE = {
    "package.json": '{"dependencies": {"express": "5", "better-sqlite3": "12"}}',
    "server.js": """const [app, database] = [require("express")(), require("better-sqlite3")("teas.db")];
app.get("/", (q, r) => r.send(database.prepare("SELECT '<p>Teas'").pluck().get()));
app.get("/none", (q, r) => r.sendStatus(404));
app.get("/brew", async (q, r) => r.send(database.prepare("SELECT * FROM pots").get()));
app.listen(3000);""",
}
FASTIFY = {
    "package.json": '{"dependencies": {"fastify": "5"}}',
    "server.js": """const app = require("fastify")();
app.get("/", (q, r) => r.type("text/html").send("<p>Teas"));
app.get("/none", (q, r) => r.code(404).send());
app.get("/brew", async () => { throw new RangeError("no pot") });
app.listen({ port: 3000 });""",
}
NEST = {
    "package.json": """{"devDependencies": {"typescript": "5"}, "dependencies": {"@nestjs/common": "11",
        "@nestjs/core": "11", "@nestjs/platform-express": "11", "reflect-metadata": "0.2", "rxjs": "7"}}""",
    "tsconfig.json": """{"compilerOptions": {"module": "commonjs", "target": "es2021",
        "experimentalDecorators": true, "emitDecoratorMetadata": true}}""",
    "src/main.ts": """import { Controller, Get, Injectable, Module, NotFoundException } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
@Injectable() class Pot { brew() { throw new RangeError("no pot"); } }
@Controller() class Teas {
  constructor(private pot: Pot) {}
  @Get() home() { return "<p>Teas"; }
  @Get("none") none() { throw new NotFoundException(); }
  @Get("brew") brew() { return this.pot.brew(); }
}
@Module({ controllers: [Teas], providers: [Pot] }) class Shop {}
NestFactory.create(Shop).then((app) => app.listen(3000));""",
}


@pytest.mark.frameworks
@pytest.mark.parametrize(
    ("files", "error", "place"),
    [
        (FASTAPI, "ZeroDivisionError: division by zero", ("main.py", 8)),
        (DJANGO, "ZeroDivisionError: division by zero", ("urls.py", 5)),
        (NATIVE, "SqliteError: no such table: pots", ("server.js", 4)),
        (FASTIFY, "RangeError: no pot", ("server.js", 4)),
        (NEST, "RangeError: no pot", ("src/main.ts", 3)),
    ],
    ids=["fastapi", "django", "better-sqlite3", "fastify", "nestjs"],
)
async def test_a_failing_route_a_missing_one_and_a_missing_record(build, cached_assets, files, error, place):
    app = await build(files)
    assert app.files == {"index.html": b"<p>Teas"}
    async with serving(app, cached_assets) as server:
        requests = ({"method": "GET", "url": f"{ORIGIN}/{path}", "headers": {}} for path in ("brew", "pour", "none"))
        failing, missing, no_record = [await server.answer(request) for request in requests]
    assert (failing.fault.detail, failing.fault.file, failing.fault.line) == (
        f"GET /brew answered 500: {error}",
        *place,
    )
    assert (missing.fault.detail, no_record.status, no_record.fault) == (lacks("GET /pour"), 404, None)


@contextmanager
def listening(answer):
    """A server of the test's own. It gives its origin, and the requests that it got."""
    got = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            got.append((self.command, self.path, self.headers["Host"], self.headers["Origin"]))
            status, headers, body = answer(self.path)
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", got
        server.shutdown()


async def test_a_page_at_an_address_reaches_its_origin_and_the_allowed_one_alone(use):
    def ok(path):
        return 200, {}, "ok"

    def site(path):
        page = f"""<title>Teas</title><h1>Teas</h1><button onclick="fetch('/save', {{method: 'POST'}})">Save</button>
            <img alt="" src="{other}/a.png"><script>fetch("{allowed}/a"); fetch("/away").catch(() => {{}});
            fetch("{other}/b").catch(() => {{}});</script>"""
        away = 302, {"Location": f"{other}/c"}, ""
        return {"/shop?a=1": (200, {}, page), "/away": away}.get(path, (500, {}, "the pot is empty"))

    with listening(ok) as (allowed, at_allowed), listening(ok) as (other, at_other), listening(site) as (own, at_own):
        app = await Builder()(read_target(f"{own}/shop?a=1", allowed_origins([allowed])), SimpleNamespace())
        trace = await use(app, Task(id="t"), FirstLook(), Probes(steps=2))
        with pytest.raises(UsageError, match=f"redirects to {other}/c"):
            await Builder()(read_target(f"{own}/away"), SimpleNamespace())

    assert at_other == []
    assert at_allowed[0][:2] == ("GET", "/a")
    assert ("POST", "/save", own.removeprefix("http://"), own) in at_own
    assert [each.detail for each in trace.causes] == ["POST /save answered 500: the pot is empty"]


async def test_scripts_are_not_asked_for_as_pages_and_links_are_left_alone_at_an_address():
    class DevServer(Server):
        async def answer(self, request):
            if "html" in request["headers"]["Accept"]:
                return home
            return ServerReply(200, [("Content-Type", "text/javascript")], b'import "/src/b"')

    home = ServerReply(200, [("Content-Type", "text/html")], b'<script src="/a.js"></script><a href="/delete">')
    assert list(await crawl(DevServer(), f"{ORIGIN}/", home, links=False)) == ["a.js", "index.html", "src/b"]


@pytest.mark.parametrize(
    ("target", "told"),
    [
        ("https://shop.example/a", "--allow https://shop.example$"),
        ("http://localhost.example:3000", "not on this machine"),
        ("http://127.0.0.1.example", "not on this machine"),
        ("192.0.2.1:3000", "not on this machine"),
        ("http://shop.example:81", "--allow http://shop.example:81$"),
        ("http://localhost@shop.example", "password"),
        ("http://shop.example\\.localhost", "in ASCII"),
        ("file:///a.html", "starts with http"),
    ],
)
def test_an_address_that_is_not_local_is_refused_as_it_is_read(target, told):
    """Reading a target contacts nothing."""
    with pytest.raises(UsageError, match=told):
        read_target(target, allowed_origins(["http://shop.example"]))


def test_an_address_that_is_local_or_allowed_is_read():
    allowed = allowed_origins(["HTTPS://Shop.example:443/"])
    targets = {"localhost:3000": "http://localhost:3000/", "http://[::1]:1/a b#c": "http://[::1]:1/a%20b#c"}
    for target, url in (targets | {"https://shop.example": "https://shop.example/"}).items():
        assert read_target(target, allowed).address.url == url
