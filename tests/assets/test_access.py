"""The real npm client, logged in to a registry on loopback that has private packages."""

import asyncio

import pytest
from pydantic import ValidationError

from evalray.assets import Assets, AssetSettings
from evalray.assets.access import anonymous_environment
from evalray.assets.asset import Missing, NotFound
from evalray.assets.lockfiles import Pins
from evalray.core.outcomes import HarnessFault
from evalray.pipeline.mirror import MirroredCache
from evalray.storage.store import Store
from support.registry import Registry


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The user is logged in in each way that npm knows, and @own has a registry to itself."""
    with Registry() as registry, Registry() as own:
        for name in ("@corp/secret", "@corp/ui", "open"):
            registry.publish(name, "1.0.0", {"index.js": name})
        registry.publish("wrapper", "1.0.0", {}, dependencies={"@corp/secret": "1"})
        registry.private.update({"@corp/secret": 404, "@corp/ui": 401})
        own.publish("@own/kit", "1.0.0", {"index.js": "@own/kit"}, dependencies={"open": "1"})
        host = registry.url.removeprefix("http:")
        (tmp_path / "user").write_text(f"{host}:_authToken=${{TOKEN}}\n@own:registry={own.url}\n")
        (tmp_path / "global").write_text(f"{host}:_auth=dTpw\n")
        variables = registry.environment(tmp_path / "cache") | {
            "TOKEN": "t",
            "npm_config_userconfig": str(tmp_path / "user"),
            "npm_config_globalconfig": str(tmp_path / "global"),
            f"npm_config_{host}:_authToken": "t",
            "npm_config_registry": f"http://u:p@{host[2:]}",
            "NPM_CONFIG_REGISTRY": f"http://u:p@{host[2:]}",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield registry


def allowing(*names, cache=None):
    return Assets(AssetSettings(private_packages=names), cache)


async def script(assets, name):
    return await assets.resolve(f"https://unpkg.com/{name}@1.0.0/index.js", "Script")


async def test_a_page_gets_public_packages_alone(registry):
    assets = allowing()
    answers = await asyncio.gather(*(script(assets, name) for name in ("open", "@corp/secret", "@corp/ui", "@own/kit")))
    assert [asset.source for asset in answers] == ["package", "not_found", "unavailable", "not_found"]
    assert registry.with_login == []


async def test_what_one_run_named_is_in_no_cache_for_the_next(registry, tmp_path):
    store = Store.create(tmp_path / "store")
    named = allowing("@corp/*", cache=MirroredCache(store))
    assert (await script(named, "@corp/secret")).body == b"@corp/secret"
    assert (await named.tree({"wrapper": "1"})).packages.keys() == {"wrapper", "@corp/secret"}

    other = allowing(cache=MirroredCache(store))
    assert (await script(other, "@corp/secret")).source == "not_found"
    with pytest.raises(HarnessFault, match="private_packages"):
        await other.tree({"wrapper": "1"})


async def test_a_build_gets_public_packages_alone(registry):
    assets, path = allowing(), "node_modules/open"
    registry.publish("by-address", "1.0.0", {}, dependencies={"x": f"{registry.url}@corp/secret/-/1.0.0.tgz"})
    for wanted in ({"x": "npm:@corp/secret@1"}, {"by-address": "1"}):
        with pytest.raises(Missing):
            await assets.tree(wanted)
    tree = await assets.tree({"open": "1"}, Pins(versions={path: "npm:@corp/secret@1.0.0"}))
    assert (tree.folder / path / "index.js").read_text() == "open"
    assert registry.with_login == []


async def test_a_build_gets_the_named_packages_and_no_neighbour(registry):
    assets = allowing("@corp/ui", "@own/*")
    pins = Pins(versions={"node_modules/@corp/ui": "1.0.0"})
    tree = await assets.tree({"@corp/ui": "1", "@own/kit": "1"}, pins)
    names = ["@corp/ui", "@own/kit", "open"]
    assert [(tree.folder / "node_modules" / name / "index.js").read_text() for name in names] == names

    with pytest.raises(NotFound):
        await assets.tree({"@corp/ui": "1", "@corp/secret": "1"})
    with pytest.raises(HarnessFault, match="private_packages"):
        await assets.tree({"wrapper": "1"})
    assert "@corp/secret/-/1.0.0.tgz" not in registry.with_login


async def test_a_mirror_that_needs_a_login_for_all_is_our_fault_until_it_is_allowed(registry):
    registry.private["*"] = 401
    for asking in (script(allowing(), "open"), allowing().tree({"open": "1"})):
        with pytest.raises(HarnessFault, match=r"without your npm login.*private_packages"):
            await asking
    assert (await allowing("*").tree({"@own/kit": "1"})).packages.keys() == {"@own/kit", "open"}


def test_the_way_to_the_registry_is_kept_without_the_login(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRROR", "https://me:p@ss@mirror.test/npm/")
    kept = "https-proxy=http://me:secret@proxy.test\nca[]=PEM\n"
    (tmp_path / "user").write_text(f"registry = ${{MIRROR}}\n_auth=dTpw\nkey=PEM\n//mirror.test/:keyfile=k\n{kept}")
    anonymous_environment([tmp_path / "absent", tmp_path / "user"], tmp_path)
    assert (tmp_path / "npmrc").read_text() == f"registry=https://mirror.test/npm/\n{kept}"


@pytest.mark.parametrize("pattern", ["@corp", "@*/*", "corp-*", "a@1", ""])
def test_a_pattern_that_names_no_package_is_refused(pattern):
    with pytest.raises(ValidationError, match="@scope"):
        AssetSettings(private_packages=[pattern])
