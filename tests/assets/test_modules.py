"""These need esbuild, and so the configured registry."""

import re
import subprocess

import pytest

from evalray.assets.addresses import EsModule
from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.bundler import Bundler
from evalray.assets.cache import Cache, default_root
from evalray.assets.modules import module
from evalray.assets.npm import Npm
from evalray.assets.packages import Packages
from evalray.assets.specs import Spec
from evalray.core.keys import digest

REACT_APP = """
import React, { useState } from "https://esm.sh/react@18.2.0?deps=scheduler@0.23.0";
import { createRoot } from "https://esm.sh/react-dom@18.2.0/client";
import { renderToString } from "https://cdn.jsdelivr.net/npm/react-dom@18.2.0/server/+esm";
console.log(typeof createRoot, renderToString(React.createElement(() => useState("hooks work")[0])));
process.exit();
"""


async def test_react_and_its_renderers_share_one_instance(real, tmp_path):
    def save(url, code):
        file = tmp_path / f"{digest(url.encode())}.mjs"
        local = r'(from ?|import ?)"(https://[^"]+)"'
        file.write_text(re.sub(local, lambda m: f'{m[1]}"./{digest(m[2].encode())}.mjs"', code))
        return file

    for url, asset in (await real(REACT_APP)).items():
        save(url, asset.body.decode())
    done = subprocess.run(["node", save("app", REACT_APP)], capture_output=True, text=True, timeout=30)
    assert done.stdout == "function hooks work\n", done.stderr[-500:]


@pytest.fixture
async def build(real, shelf, tmp_path):
    await real('import "https://esm.sh/react@18.2.0"')
    cache = Cache(tmp_path / "cache")
    bundler = Bundler(cache, Packages(Cache(default_root()), Npm(offline=False)))
    return lambda *target, **options: module(Packages(cache, shelf), bundler, EsModule(*target, **options))


def test_imports_follow_the_manifest_and_the_options(build, shelf):
    files = {
        "main.js": "export class A {}",
        "extra.js": 'export * from "./main.js"; import "b"; import "c/d";',
    }
    shelf.publish("a", "1.0.0", files, module="main.js", dependencies={"b": "^2"}, peerDependencies={"c": "*"})

    def imports(**options):
        code = build(Spec("a", "1.0.0"), "extra.js", role="code", **options).body.decode()
        return {url.removeprefix("https://esm.sh/").partition("?")[0] for url in re.findall(r'"(.+?)"', code)}

    assert imports() == {"a@1.0.0", "b@%5E2", "c@%2A/d"}
    assert imports(deps=(Spec("b", "3"),), external=("c",)) == {"a@1.0.0", "b@3", "c/d"}
    with pytest.raises(NotFound):
        build(Spec("a", "1.0.0"), "never")
    with pytest.raises(Unavailable):
        build(Spec("b", "2"), "", role="import")


def test_a_package_reaches_neither_a_file_of_the_host_nor_a_git_dependency(build, shelf, tmp_path):
    (tmp_path / "private.json").write_text('"private"')
    files = {"file.js": f'export {{ default }} from "{tmp_path}/private.json";', "git.js": 'import "b";'}
    shelf.publish("nosy", "1.0.0", files, dependencies={"b": "github:someone/b"})

    with pytest.raises(Unavailable, match="outside the package"):
        build(Spec("nosy", "1.0.0"), "file.js", role="code")
    with pytest.raises(Unavailable, match="outside the registry"):
        build(Spec("nosy", "1.0.0"), "git.js", role="code")
