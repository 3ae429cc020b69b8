"""The real npm against a registry of our own, whose `vite` only copies the page."""

import json

import pytest

from evalray.assets import Assets, AssetSettings
from evalray.assets.trees import PLATFORM
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.pipeline.overrides import load_config
from evalray.pipeline.warming import warm_cache
from support.commands import CHECK, rows, write_rows
from support.evaluations import run_here
from support.model_server import ModelServer
from support.registry import Registry

VITE = """const fs = require("fs");
exports.build = async ({ build }) => fs.cpSync("index.html", `${build.outDir}/index.html`);"""


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with Registry() as registry:
        registry.publish("vite", "1.0.0", {"index.js": VITE})
        for name, value in registry.environment(tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield registry


@pytest.fixture
def built(build, registry):
    def built(dependencies, files=(), offline=False):
        manifest = json.dumps({"dependencies": {"vite": "1.0.0", **dependencies}})
        given = {"package.json": manifest, "index.html": "<p>hi", **dict(files)}
        return build(given, Assets(AssetSettings(offline=offline)))

    return built


@pytest.mark.parametrize(
    ("dependencies", "told"),
    [({"vite": "^9.0.0"}, r"has no version \^9.* of vite"), ({"@made/up": "1"}, "has no package @made/up")],
)
@pytest.mark.slow
async def test_what_does_not_exist_fails_the_build(built, dependencies, told):
    for offline in (False, True):
        with pytest.raises(Unscorable, match=told) as raised:
            await built(dependencies, offline=offline)
        assert raised.value.outcome is Outcome.BUILD_FAILED


@pytest.mark.parametrize("trouble", [{"*": 404}, {"*": 401}, {"vite/-/1.0.0.tgz": 404}])
@pytest.mark.slow
async def test_the_registrys_trouble_is_ours_and_is_not_remembered(built, registry, trouble):
    registry.statuses.update(trouble)
    with pytest.raises(HarnessFault):
        await built({})
    registry.statuses.clear()
    assert (await built({})).files == {"index.html": b"<p>hi"}


async def test_a_tools_binary_that_did_not_arrive_is_our_fault(built, registry):
    registry.publish("esbuild", "1.0.0", {}, optionalDependencies={f"binary-{PLATFORM}": "1.0.0"})
    with pytest.raises(HarnessFault, match="left out"):
        await built({"esbuild": "1.0.0"})


async def test_a_tool_that_needs_a_newer_node_is_our_fault(built, registry):
    registry.publish("vite", "2.0.0", {"index.js": "require('node:not-yet')"}, engines={"node": ">=999"})
    with pytest.raises(HarnessFault, match=r"needs Node\.js >=999"):
        await built({"vite": "2.0.0"})


async def test_no_script_runs_peers_may_conflict_and_the_answer_cannot_steer_npm(built, registry, tmp_path):
    witness = tmp_path / "witness"
    registry.publish_with_scripts("eager", witness)
    registry.publish("picky", "1.0.0", {}, peerDependencies={"vite": "^7"})
    with Registry() as other:
        lock = {"lockfileVersion": 3, "packages": {"node_modules/eager": {"version": "1.0.0", "resolved": other.url}}}
        files = {".npmrc": f"registry={other.url}\nignore-scripts=false", "package-lock.json": json.dumps(lock)}
        app = await built({"eager": "1", "picky": "1", "other": "npm:eager@1.0.0"}, files)
    assert (list(app.files), witness.exists(), other.requests) == (["index.html"], False, [])


async def test_a_package_that_bundles_others_is_installed_with_its_unlisted_peer(registry):
    registry.publish("plugin", "1.0.0", {}, peerDependencies={"vite": "1"}, bundleDependencies=["inside"])
    folder = await Assets(AssetSettings()).install({"plugin": "1.0.0"})
    assert (folder / "node_modules/vite/index.js").read_text() == VITE


async def test_a_dependency_cannot_bring_one_from_outside_the_registry(built, registry):
    with Registry() as other:
        other.publish("inner", "1.0.0", {})
        registry.publish("outer", "1.0.0", {}, dependencies={"inner": f"{other.url}inner/-/1.0.0.tgz"})
        with pytest.raises(Unscorable, match="outside the registry") as raised:
            await built({"outer": "1"})
    assert (raised.value.outcome, other.requests) == (Outcome.UNSUPPORTED, [])


async def test_an_offline_build_needs_only_what_the_assets_command_cached(built, registry, tmp_path):
    with pytest.raises(HarnessFault, match="offline"):
        await built({}, offline=True)
    (folder := tmp_path / "model/task").mkdir(parents=True)
    (folder / "package.json").write_text('{"devDependencies": {"vite": "1.0.0"}}')
    assert await warm_cache(load_config(["recipe=checks", f"responses={folder}"])) == {"vite@1.0.0": "installed"}
    asked = len(registry.requests)
    assert (list((await built({}, offline=True)).files), len(registry.requests)) == (["index.html"], asked)


@pytest.mark.slow
async def test_a_lock_file_decides_the_versions_that_package_json_allows(built, registry):
    show = 'require("fs").writeFileSync("index.html", [..."abcde"].map((name) => require(name)).join());'
    registry.publish("vite", "2.0.0", {"index.js": show + VITE})
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        for name in "abcde":
            needs = {"b": "^1", "c": "^1", "e": "^1"} if name == "a" else {}
            registry.publish(name, version, {"index.js": f"module.exports = '{name}{version}'"}, dependencies=needs)
    manifest = {"dependencies": {"vite": "2.0.0", "a": "^1"}, "overrides": {"e": "2.0.0"}}
    manifest["optionalDependencies"] = {"d": "^2", "absent": "1"}
    with Registry() as other:
        locked = {f"node_modules/{name}": {"version": "1.0.0", "resolved": other.url} for name in ("a", "b", "d", "z")}
        files = {"package.json": json.dumps(manifest), "package-lock.json": json.dumps({"packages": locked})}
        app = await built({}, files)
    assert (app.files["index.html"], other.requests) == (b"a1.0.0,b1.0.0,c1.1.0,d2.0.0,e2.0.0", [])


@pytest.mark.slow
async def test_a_locked_version_that_does_not_exist_fails_the_build_until_it_does(built, registry):
    files = {"package-lock.json": json.dumps({"packages": {"node_modules/vite": {"version": "1.5.0"}}})}
    with pytest.raises(Unscorable, match=r"no version 1\.5\.0 of vite") as raised:
        await built({"vite": "^1"}, files)
    assert raised.value.outcome is Outcome.BUILD_FAILED
    registry.publish("vite", "1.5.0", {"index.js": VITE})
    assert list((await built({"vite": "^1"}, files)).files) == ["index.html"]


@pytest.mark.parametrize("wanted", ["*", "workspace:*"])
async def test_a_workspace_is_not_looked_for_in_the_registry(built, registry, wanted):
    manifest = {"workspaces": ["shared"], "dependencies": {"vite": "1.0.0", "shared": wanted}}
    with pytest.raises(Unscorable, match="workspace") as raised:
        await built({}, {"package.json": json.dumps(manifest), "shared/package.json": '{"name": "shared"}'})
    assert (raised.value.outcome, registry.requests) == (Outcome.UNSUPPORTED, [])


async def test_a_build_that_fails_without_a_script_we_skipped_is_not_the_models_fault(built, registry):
    registry.publish("vite", "2.0.0", {"index.js": "require('./generated.js')"})
    for script, outcome in (("tsc -b", Outcome.BUILD_FAILED), ("node generate.js", Outcome.UNSUPPORTED)):
        manifest = {"scripts": {"build": f"{script} && vite build"}, "dependencies": {"vite": "2.0.0"}}
        with pytest.raises(Unscorable, match=r"generated\.js") as raised:
            await built({}, {"package.json": json.dumps(manifest)})
        assert raised.value.outcome is outcome


LATE = '<!doctype html><html><script src="https://unpkg.com/late@1/l.js"></script><button onclick="add(this)">0'


@pytest.mark.slow
async def test_repeating_a_run_finds_a_package_that_the_registry_lacked(registry, tmp_path):
    answers = write_rows(tmp_path / "m.jsonl", [{"id": "a", "prompt": "p", "response": LATE, "test_cases": [CHECK]}])
    scores = []
    with ModelServer(lambda request: "") as server:
        for _ in range(3):
            results = await run_here(tmp_path, server, "recipe=checks", f"responses={answers}")
            scores.append((len(results), rows(tmp_path / "store", "SELECT score FROM all_samples")))
            registry.publish("late", "1.0.0", {"l.js": "function add(button) { button.textContent++ }"})
    assert scores == [(1, [(0,)]), (1, [(100,)]), (0, [(100,)])]
