"""A project's configuration is code, and these run some that misbehaves towards the test's own files and listener."""

import json
import socket
from pathlib import Path

import pytest

from evalray.browser.tab import EPOCH_MS
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.sandbox import sandbox
from evalray.sandbox.runtime import Node
from evalray.stages.build import Builder, examine_tools

SECRET = "planted-for-the-test"
TRIES = """
const found = {};
const attempt = async (name, act) => (found[name] = await (async () => act())().then(String, () => null));
await attempt("write", () => (fs.writeFileSync(FOLDER + "/written", ""), true));
await attempt("read", () => fs.readFileSync(FOLDER + "/secret", "utf8"));
await attempt("variable", () => process.env.PLANTED.trim());
const connect = (yes, no) => net.connect(PORT, "127.0.0.1", () => yes(true)).on("error", no);
await attempt("connect", () => new Promise(connect));
await attempt("packages", () => (fs.writeFileSync("node_modules/vite/planted.js", ""), true));
await attempt("now", Date.now);
fs.mkdirSync("../out/site", { recursive: true });
fs.writeFileSync("../out/site/found.json", JSON.stringify(found));
fs.symlinkSync(FOLDER + "/secret", "../out/site/link.txt");
fs.symlinkSync(FOLDER, "../out/site/folder");
"""


def project(code):
    config = f'import fs from "node:fs";\nimport net from "node:net";\n{code}\nexport default {{}};'
    return {"index.html": '<script type="module" src="/a.ts"></script>', "a.ts": "alert(1)", "vite.config.mjs": config}


@pytest.mark.parametrize("confined", [True, False])
async def test_a_build_reaches_no_file_secret_or_listener(build, tmp_path, monkeypatch, confined):
    """Without the sandbox the same attempts succeed, which shows that they are real."""
    (tmp_path / "secret").write_text(SECRET)
    monkeypatch.setenv("PLANTED", SECRET)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = TRIES.replace("FOLDER", json.dumps(str(tmp_path))).replace("PORT", str(listener.getsockname()[1]))
        app = await build(project(code), sandbox=confined)
    found = json.loads(app.files["found.json"])
    assert 0 <= int(found.pop("now")) - EPOCH_MS < 3_600_000
    succeeded = {name for name, result in found.items() if result}
    assert succeeded == (set() if confined else {"write", "read", "connect", "packages"})
    assert (tmp_path / "written").exists() is not confined
    assert [path for path in app.files if path.startswith(("link", "folder"))] == []


@pytest.mark.parametrize(
    ("code", "limit", "told"),
    [
        ("for (;;);", {"seconds": 1}, "took more than 1 s"),
        ("await new Promise(() => setInterval(() => {}, 1000));", {"seconds": 1}, "took more than 1 s"),
        (
            "const a = Buffer.alloc(4e8, 1); await new Promise(() => setInterval(() => a[0], 99));",
            {"memory_mb": 256},
            "256 MB",
        ),
        ("process.exit(0);", {}, "ended before it had made the site"),
    ],
)
@pytest.mark.slow
async def test_a_build_that_passes_a_limit_has_failed(build, code, limit, told):
    with pytest.raises(Unscorable, match=told) as raised:
        await build(project(code), **limit)
    assert raised.value.outcome is Outcome.BUILD_FAILED


async def test_a_build_that_the_machine_kills_is_not_the_apps_fault(build):
    with pytest.raises(HarnessFault, match="the machine stopped a build"):
        await build(project("process.kill(process.pid, 'SIGKILL');"))


async def test_without_bubblewrap_a_build_is_refused_unless_the_user_opts_out(build, monkeypatch):
    which = sandbox.shutil.which
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: None if name == "bwrap" else which(name))
    sandbox.require_sandbox.cache_clear()
    with pytest.raises(HarnessFault, match=r"install bubblewrap.*recipe\.build\.sandbox=false"):
        await build(project(""))
    assert "only plain pages" in (await examine_tools(Builder()))[-1][2]
    assert "index.html" in (await build(project(""), sandbox=False)).files


@pytest.mark.parametrize(
    ("version", "engines", "too_old"),
    [
        ("18.19.0", "^20.19.0 || >=22.12.0", True),
        ("20.19.0", "^20.19.0 || >=22.12.0", False),
        ("22.1.0", "^20.19.0 || >=22.12.0", True),
        ("20.0.0", ">= 14", False),
        ("24.0.0", "^14.18.0 || ^16", False),
        ("18.0.0", "", False),
    ],
)
def test_node_is_too_old_only_below_a_range(version, engines, too_old):
    assert Node(Path("node"), version, ()).is_too_old_for(engines) is too_old
