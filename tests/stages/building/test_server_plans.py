"""Which server an answer has, how it is started, and whose fault it is when it does not."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from evalray.assets.asset import NotFound
from evalray.assets.cache import Cache
from evalray.assets.pip import Pip
from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.stages.build import Builder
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
        {"package.json": '{"dependencies": {"vite": "5"}}', "index.html": "", "server.js": EXPRESS},
        {"package.json": '{"dependencies": {"next": "14"}}', "app/page.jsx": PAGE, "server.js": EXPRESS},
    ],
)
def test_an_app_that_does_not_need_the_server_is_left_as_it_is(files):
    assert planned(files) is None


def test_code_blocks_go_where_the_server_looks_for_them():
    flask = f"```python\n{FLASK}import jwt, os\nrender_template('index.html')\n```\n\n```html\n{PAGE}\n```"
    assert (list(planned(flask).files), planned(flask).launch.requirements) == (
        ["app.py", "templates/index.html"],
        ("flask", "pyjwt"),
    )
    express = planned(f"```js\n{EXPRESS}app.use(express.static('public'), require('fs'));\n```\n\n```html\n{PAGE}\n```")
    assert (list(express.files), list(express.launch.packages)) == (["public/index.html", "server.js"], ["express"])


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"requirements.txt": "-i https://a.example\n-r more.txt\n# no\n", "more.txt": "Flask>=3 # a"}, ("Flask>=3",)),
        ({"requirements.txt": "Flask==3.1.0\r\n".encode("utf-16")}, ("Flask==3.1.0",)),
        ({"pyproject.toml": "[project]\ndependencies = ['fastapi']"}, ("fastapi", "uvicorn")),
        ({"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3'\nflask = '^2.3'"}, ("flask==2.*,>=2.3",)),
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
        "install_command": "pip install -r requirements.txt && sh make.sh",
        "start_command": "python -m http.server -d site $PORT",
    }
    builder = Builder().for_task(Task(id="t", metadata=commands))
    context = SimpleNamespace(assets=cached_assets, cached=every_time)
    app = await builder(Answer(files={"make.sh": b"mkdir site; echo '<p>made' >site/index.html"}), context)
    assert app.files == {"index.html": b"<p>made\n"}
    with pytest.raises(Unscorable, match=r"(?s)was not installed.*status 3.*no tea"):
        await builder(Answer(files={"make.sh": b"echo no tea; exit 3"}), context)


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """With an index of the test's own, which has source packages alone. It lists what it was asked for."""
    asked = []

    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((name := self.path.strip("/"), self.headers["Authorization"]))
            self.send_response({"pip": 200, "source": 200, "down": 502}.get(name, 404))
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<!doctype html><a href="/{name}-1.0.tar.gz">{name}-1.0.tar.gz</a>'.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Index) as index:
        threading.Thread(target=index.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://planted:planted@127.0.0.1:{index.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Pip(Cache(tmp_path), offline=False), asked
        index.shutdown()


def test_pip_takes_no_source_package_sends_no_login_and_tells_a_miss_from_an_outage(pip):
    pip, asked = pip
    assert pip.install(["source"]).changes == ("no source",)
    with pytest.raises(NotFound, match="the registry has no package absent"):
        pip.install(["absent"])
    with pytest.raises(HarnessFault, match="index failed"):
        pip.install(["down"])
    assert set(asked) == {(name, None) for name in ("source", "absent", "pip", "down")}
