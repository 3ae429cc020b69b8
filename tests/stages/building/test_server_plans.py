"""Which server an answer has, how it is started, and whose fault it is when it does not."""

import io
import json
import sysconfig
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from evalray.analysis import replay
from evalray.analysis.story import Story
from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.cache import Cache
from evalray.assets.pip import PYTHON, Pip
from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.samples import Answer, App, Backend, Launch
from evalray.core.tasks import Task
from evalray.core.traces import LogLine, Trace
from evalray.pipeline.rows import task_row
from evalray.stages.build import Builder
from evalray.stages.build.servers.hosting import note_on_substitutes
from evalray.stages.build.servers.plan import plan_server

PAGE = "<!doctype html><html><body><script>fetch(`${base}/api/teas`)</script></body></html>"
FLASK = "from flask import Flask\napp = Flask(__name__)\n"
FASTAPI = "from fastapi import FastAPI\napi = FastAPI()\n"
EXPRESS = "const app = require('express')();\napp.listen(3000);\n"


def planned(given, start=None, install=None):
    answer = (
        Answer(text=given)
        if isinstance(given, str)
        else Answer(files={path: as_bytes(body) for path, body in given.items()})
    )
    return plan_server(answer, install, start)


def as_bytes(body):
    return body if isinstance(body, bytes) else body.encode()


def manifest(**scripts):
    return json.dumps({"scripts": scripts, "dependencies": {"express": "4"}, "devDependencies": {"jest": "29"}})


@pytest.mark.parametrize(
    ("files", "root", "start"),
    [
        ({"app.py": FLASK}, "", "FLASK_APP=app:app python -m flask run"),
        ({"api/web.py": FLASK + "if __name__ == '__main__':\n    app.run()"}, "api/", "python -- web.py"),
        ({"shop/__init__.py": "import flask\ndef create_app(): ..."}, "", "FLASK_APP=shop python -m flask run"),
        ({"b/app/main.py": FASTAPI + "from app.db import x"}, "b/", "python -m uvicorn app.main:api"),
        ({"app/main.py": FASTAPI + "from . import db"}, "", "python -m uvicorn app.main:api"),
        ({"app/main.py": FASTAPI + "import db"}, "app/", "python -m uvicorn main:api"),
        (
            {"s/manage.py": "from django import x"},
            "s/",
            "python manage.py runserver --noreload",
        ),
        ({"server.js": EXPRESS}, "", "node ./server.js"),
        ({"package.json": manifest(start="node ./bin/www"), "bin/www": EXPRESS}, "", "node ./bin/www"),
        ({"b/package.json": manifest(start="node dist/a.js"), "b/src/a.ts": EXPRESS}, "b/", "tsx ./src/a.ts"),
        ({"package.json": manifest(dev="nodemon -L a"), "a.js": EXPRESS, "server.js": EXPRESS}, "", "node ./a.js"),
    ],
)
def test_a_server_is_recognised_from_its_files(files, root, start):
    launch = planned(files | {"index.html": PAGE}).launch
    assert (launch.root, launch.start) == (root, start)


@pytest.mark.parametrize(
    "files",
    [
        {"index.html": "<p>{{ a }}</p><script>fetch('https://a.example/b')</script>", "server.js": EXPRESS},
        {"index.html": PAGE, "tests/server.js": EXPRESS},
        {"index.html": "<form method=post onsubmit='return false'></form>", "server.js": EXPRESS},
        {"package.json": '{"dependencies": {"vite": "5"}}', "index.html": "", "server.js": EXPRESS},
        {"package.json": '{"dependencies": {"next": "14"}}', "app/page.jsx": PAGE, "server.js": EXPRESS},
    ],
)
def test_an_app_that_does_not_need_the_server_is_left_as_it_is(files):
    assert planned(files) is None


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        (
            {"package.json": manifest(seed="node fill.js", **{"db:push": "drizzle-kit push"}), "fill.js": ""},
            ["drizzle-kit push", "node ./fill.js"],
        ),
        ({"package.json": manifest(migrate="npx knex migrate:latest && curl a")}, ["knex migrate:latest"]),
        ({"app.py": FLASK + "@app.cli.command(name='db-init')\ndef a(): ..."}, ["flask db-init"]),
        ({"app.py": FLASK + "@click.command()\n@with_appcontext\ndef create_tables(): ..."}, ["flask create-tables"]),
    ],
)
def test_a_database_is_made_before_it_is_filled(files, steps):
    setup = planned({"server.js": EXPRESS, "index.html": PAGE} | files).setup
    assert [step.rpartition("python -m ")[2] for step in setup] == steps


def test_jsx_that_the_server_renders_is_no_front_end():
    server = "import { serve } from '@hono/node-server'; import 'hono/jsx'; serve({ fetch: app.fetch });"
    found = planned({"src/index.tsx": server})
    assert (found.launch.start, found.builds_front_end) == ("tsx ./index.tsx", False)


def test_a_server_for_another_runtime_is_unsupported():
    with pytest.raises(Unscorable, match=r"its own runtime \(Bun\)"):
        planned({"server.ts": "Bun.serve({ fetch })", "index.html": PAGE})


@pytest.mark.parametrize(
    ("code", "pin"),
    [
        ("templates.TemplateResponse('a.html', {})", "starlette<1"),
        ("@app.before_first_request", "flask<2.3"),
        ("if __name__ == '__main__':\n    db.create_all()", "flask-sqlalchemy<3"),
        ("templates.TemplateResponse(request, 'a.html')\nwith app.app_context():\n    db.create_all()", None),
    ],
)
def test_without_a_manifest_older_code_gets_the_releases_that_it_was_written_for(code, pin):
    pins = [line for line in planned({"app.py": FLASK + code}).launch.requirements if "<" in line]
    assert pin in pins if pin else not pins


@pytest.mark.parametrize(
    ("files", "newer"),
    [
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.99'"}, True),
        ({".python-version": "3.99.1\n"}, True),
        ({"pyproject.toml": "[project]\nversion = '3.99'\nrequires-python = '>=3.8,<3.99'"}, False),
    ],
)
def test_our_python_is_a_substitute_for_a_later_one(files, newer):
    assert planned(files | {"app.py": FLASK}).launch.substitutes == (f"{PYTHON} in place of 3.99",) * newer


def test_code_blocks_go_where_the_server_looks_for_them():
    flask = f"```python\n{FLASK}import jwt, os\nrender_template('index.html')\n```\n\n```html\n{PAGE}\n```"
    assert (list(planned(flask).files), planned(flask).launch.requirements) == (
        ["app.py", "templates/index.html"],
        ("flask", "pyjwt"),
    )
    express = planned(f"```js\n{EXPRESS}app.use(express.static('public'), require('fs'));\n```\n\n```html\n{PAGE}\n```")
    assert (list(express.files), list(express.launch.packages)) == (["public/index.html", "server.js"], ["express"])


@pytest.mark.parametrize(
    ("language", "code", "path"),
    [
        ("python", f"{FLASK}app.send_static_file('index.html')", "static/index.html"),
        ("python", f"{FLASK}send_from_directory('web', 'index.html')", "web/index.html"),
        ("python", f"{FASTAPI}api.mount('/', StaticFiles(directory='site', html=True))", "site/index.html"),
        ("js", f"{EXPRESS}r.sendFile(path.join(__dirname, 'www', 'index.html'))", "www/index.html"),
        ("js", f"{EXPRESS}r.sendFile(path.join(__dirname, 'index.html'))", "index.html"),
    ],
)
def test_a_page_goes_where_the_server_sends_it_from_and_settings_are_kept(language, code, path):
    settings = "Create `.env`:\n\n```env\n# secret\nJWT_SECRET=tea\n```\n\nCopy `.env`:\n\n```sh\ncp a .env\n```"
    files = planned(f"```{language}\n{code}\n```\n\n```html\n{PAGE}\n```\n\n{settings}").files
    assert path in files and files[".env"].strip() == b"# secret\nJWT_SECRET=tea"


def test_without_a_manifest_all_that_the_server_must_import_is_installed():
    inline = planned({"server.js": f"{EXPRESS}const page = `<script>document.title = 'Tea'</script>`;"})
    assert list(inline.launch.packages) == ["express"]
    code = "import os, requests as r, a.b  # c\ndef f():\n    import Crypto\n    import rows from it\n"
    optional = "try:\n    import ujson\nexcept ImportError:\n    import simplejson\n"
    assert planned({"app.py": FLASK + code + optional}).launch.requirements == (
        "a",
        "flask",
        "pycryptodome",
        "requests",
    )


def test_a_substituted_package_is_named_and_its_lack_is_not_the_apps_fault():
    app = App(files={}, backend=Backend(launch=Launch(start="", substitutes=("no dlib",))))

    def failing(error):
        return Trace(logs=(LogLine(step=1, kind="server", text=f"GET /a answered 500: {error}"),))

    assert note_on_substitutes(app, failing("KeyError: 'a'")).endswith("was given no dlib")
    with pytest.raises(Unscorable, match="no dlib, and then GET /a") as raised:
        note_on_substitutes(app, failing("ModuleNotFoundError: No module named 'dlib'"))
    assert raised.value.outcome == "unsupported"


def test_a_replay_has_the_commands_of_the_task_and_of_the_run():
    task = task_row(Task(id="t", metadata={"start_command": "own"}))
    settings = {"recipe": {"build": {"install_command": "run's", "start_command": "run's"}}}
    details = {"answers": [{"text": "a", "finish_reason": None}]}
    sample = replay._sample(Story({"model": "m", "sample": 0}, task, settings, details, []), {}.get)
    builder = Builder().for_task(sample.task)
    assert (builder.install_command, builder.start_command) == ("run's", "own")


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"requirements.txt": "-i https://a.example\n-r more.txt\n# no\n", "more.txt": "Flask>=3 # a"}, ("Flask>=3",)),
        ({"requirements.txt": "Flask==3.1.0\r\n".encode("utf-16")}, ("Flask==3.1.0",)),
        ({"pyproject.toml": "[project]\ndependencies = ['fastapi']"}, ("fastapi", "uvicorn")),
        ({"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3'\nflask = '^2.3'"}, ("flask==2.*,>=2.3",)),
        ({"requirements.txt": "Flask==2.2.3"}, ("Flask==2.2.3", "werkzeug<3")),
        ({"requirements.txt": "Flask<2.2"}, ("Flask<2.2", "werkzeug<3")),
        ({"requirements.txt": "Flask==2.2.3\nWerkzeug==3.0"}, ("Flask==2.2.3", "Werkzeug==3.0")),
        ({"Pipfile": "[packages]\nflask = '*'"}, ("flask",)),
    ],
)
def test_requirements_are_read_without_their_options(files, wanted):
    assert planned(files | {"app.py": FLASK}).launch.requirements == wanted


@pytest.mark.parametrize(
    ("files", "outcome", "told"),
    [
        *(
            ({"requirements.txt": line}, "unsupported", "Only registry packages")
            for line in ("a @ https://a.example/a.zip", "git+https://a.example/a", "-e ../a", "a.tar.gz", "../a")
        ),
        ({"requirements.txt": "flask 3"}, "build_failed", "invalid requirement"),
        ({"package.json": '{"devDependencies": {"vite": "5"}}', "templates/a.html": PAGE}, "unsupported", "templates"),
        ({"db.py": "import pymongo"}, "unsupported", "pymongo"),
        ({"chat.py": "from flask_socketio import emit"}, "unsupported", "flask_socketio"),
    ],
)
def test_what_cannot_be_run_says_why(files, outcome, told):
    with pytest.raises(Unscorable, match=told) as raised:
        planned(files | {"app.py": FLASK})
    assert raised.value.outcome == outcome


@pytest.mark.parametrize(
    ("code", "outcome", "told"),
    [
        (
            "teapot();",
            "build_failed",
            r"(?s)never listened: it ended with status 1.*server.js:1.*teapot is not defined",
        ),
        ("setInterval(() => {}, 1e5); return;", "build_failed", "never listened: it did nothing for 1 s"),
        ("require('fs').mkdirSync('/data/teas', { recursive: true });", "unsupported", "outside its own folder"),
        ("require('fs').mkdirSync('/sandbox/app/no/teas');", "build_failed", "ENOENT"),
        ("require('net').connect(5432); return;", "unsupported", "it needs the network, or another server"),
    ],
)
async def test_a_server_that_never_listens(build, code, outcome, told):
    with pytest.raises(Unscorable, match=told) as raised:
        await build({"server.js": f"{code}\nrequire('http').createServer().listen(1234)"}, seconds=2)
    assert raised.value.outcome == outcome


async def test_a_task_gives_its_own_commands(cached_assets):
    async def every_time(stage, inputs, kind, run):
        return await run()

    commands = {
        "install_command": "pip install -r requirements.txt && sh make.sh && mkdir logs",
        "start_command": "python -m http.server -d site $PORT 2>logs/errors",
    }
    builder = Builder().for_task(Task(id="t", metadata=commands))
    context = SimpleNamespace(assets=cached_assets, cached=every_time)
    app = await builder(Answer(files={"make.sh": b"mkdir site; echo '<p>made' >site/index.html"}), context)
    assert app.files == {"index.html": b"<p>made\n"}
    with pytest.raises(Unscorable, match=r"(?s)was not installed.*status 3.*no tea"):
        await builder(Answer(files={"make.sh": b"echo no tea; exit 3"}), context)


def listing(file):
    return f'<!doctype html><a href="/{file}">{file}</a>'.encode()


def wheel_that_needs_a_build(index, mark):
    """Its dependency is a source package at an address, whose build would write the file `mark`."""
    wheel, source, name = io.BytesIO(), io.BytesIO(), "outer-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as packed:
        needs = f"Requires-Dist: inner @ {index}/inner.tar.gz"
        packed.writestr("outer-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: outer\nVersion: 1.0\n{needs}\n")
        packed.writestr("outer-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    project = "[build-system]\nrequires = []\nbuild-backend = 'own'\nbackend-path = ['.']"
    with tarfile.open(fileobj=source, mode="w:gz") as packed:
        for path, text in {"pyproject.toml": project, "own.py": f"open({str(mark)!r}, 'w')"}.items():
            member = tarfile.TarInfo(f"inner/{path}")
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
    return {"outer": listing(name), name: wheel.getvalue(), "inner.tar.gz": source.getvalue()}


def wheel_for_an_old_python():
    wheel, tag = io.BytesIO(), f"cp38-cp38-{sysconfig.get_platform().replace('-', '_')}"
    with zipfile.ZipFile(wheel, "w") as packed:
        packed.writestr("MarkupSafe-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: MarkupSafe\nVersion: 1.0\n")
        packed.writestr("MarkupSafe-1.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        packed.writestr("MarkupSafe-1.0.dist-info/RECORD", "")
        packed.writestr("markupsafe.py", "")
    name = f"MarkupSafe-1.0-{tag}.whl"
    return {"markupsafe": listing(name), name: wheel.getvalue()}


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """With an index of the test's own. It lists what it was asked for."""
    asked, served = [], {}

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((name := self.path.strip("/"), self.headers["Authorization"]))
            self.send_response(200 if name in (*served, "pip", "source") else 502 if name == "down" else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(served.get(name) or listing(f"{name}-1.0.tar.gz"))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Index) as index:
        threading.Thread(target=index.serve_forever, args=(0.05,), daemon=True).start()
        served |= wheel_that_needs_a_build(f"http://127.0.0.1:{index.server_port}", tmp_path / "ran")
        served |= wheel_for_an_old_python()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://planted:planted@127.0.0.1:{index.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Pip(Cache(tmp_path), offline=False), asked
        index.shutdown()


def test_pip_takes_no_source_package_sends_no_login_and_tells_a_miss_from_an_outage(pip, tmp_path):
    pip, asked = pip
    assert pip.install(["source"]).changes == ("no source",)
    with pytest.raises(NotFound, match="the registry has no package absent"):
        pip.install(["absent"])
    with pytest.raises(HarnessFault, match="index failed"):
        pip.install(["down"])
    assert set(asked) == {(name, None) for name in ("source", "absent", "pip", "down")}
    with pytest.raises(Unavailable, match="outside the registry"):
        pip.install(["outer"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_an_old_pin_that_also_works_as_plain_python_is_kept(pip):
    wheels = pip[0].install(["MarkupSafe==1.0"])
    assert (wheels.changes, (wheels.folder / "markupsafe.py").exists()) == ((), True)
