"""A server's packages and tools, and where they lie in its container."""

import asyncio
import json
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from evalray.assets import Assets
from evalray.assets.asset import Missing, Unavailable
from evalray.assets.lockfiles import read_pins
from evalray.assets.pip import Wheels
from evalray.assets.trees import PLATFORM, Tree
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault
from evalray.core.resources import resource
from evalray.core.samples import Launch
from evalray.sandbox.container import HOME, Layout, LimitPassed, run_to_files
from evalray.sandbox.runtime import node, python

_SITE = f"{HOME}/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
_PYTHON_VARIABLES = {
    "PYTHONPATH": f"{HOME}/hooks",
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
_NODE_VARIABLES = {"NODE_ENV": "development", "NODE_NO_WARNINGS": "1", "npm_config_update_notifier": "false"}
_INSTALLERS = ("npm", "npx", "yarn", "pnpm", "pip", "pip3")
_COMPILER = ("/usr/include", "/usr/libexec/gcc", "/etc/alternatives")
_COMPILE_SECONDS = 600
_MAX_ADDONS = 4


@dataclass(frozen=True)
class Installed:
    tree: Tree | None = None
    wheels: Wheels | None = None
    addons: Mapping[str, Path] = field(default_factory=dict)  # compiled copies of the tree's packages

    @property
    def key(self) -> str:
        return content_key(node().version, self.tree and self.tree.key, self.wheels and self.wheels.key)

    def layout(self, launch: Launch, files: Mapping[str, bytes]) -> Layout:
        npm = _npm_folder()
        installer = resource(__name__, "sh/installer.sh").encode()
        tools = dict.fromkeys((f"bin/{name}" for name in _INSTALLERS), installer)
        layout = Layout(
            files=self._programs() | tools | {f"app/{path}": data for path, data in files.items()},
            links={f"app/{launch.package_root}node_modules": f"{HOME}/node_modules"} if self.tree else {},
            mounts=({f"{HOME}/npm": npm} if npm else {}) | self._packages(),
            environment=_NODE_VARIABLES | launch.environment,
            memory_mb=launch.memory_mb,
        )
        return _with_python(layout) if self.wheels else layout

    def _packages(self) -> dict[str, Path]:
        mounts = {f"{HOME}/node_modules": self.tree.folder / "node_modules"} if self.tree else {}
        mounts |= {f"{HOME}/node_modules/{name}": folder for name, folder in self.addons.items()}
        return mounts | ({_SITE: self.wheels.folder} if self.wheels else {})

    def _programs(self) -> dict[str, bytes]:
        """npm made no links to them, and pip wrote the path of evalray's Python into them."""
        lines = (
            {path.name: f"python {_SITE}/bin/{path.name}" for path in self.wheels.folder.glob("bin/*")}
            if self.wheels
            else {}
        )
        for package, record in self.tree.packages.items() if self.tree else ():
            for name, path in record.get("bin", {}).items() if "node_modules/" not in package else ():
                lines[name] = f"node {shlex.quote(f'{HOME}/node_modules/{package}/{path}')}"
        return {f"bin/{Path(name).name}": _program(line) for name, line in lines.items() if name != "node"}


def _program(line: str) -> bytes:
    return f'#!/bin/sh\nexec {line} "$@"\n'.encode()


def _npm_folder() -> Path | None:
    found = Path(shutil.which("npm") or "/").resolve()
    return found.parents[1] if found.name == "npm-cli.js" else None


def _with_python(layout: Layout) -> Layout:
    """As a virtual environment, without the packages of the machine's own Python."""
    own = python()
    zones = [path for path in [Path("/usr/share/zoneinfo")] if path.is_dir()]
    needed = [
        own.path,
        own.standard_library,
        *zones,
        *(Path(path) for path in own.libraries if not path.startswith(("/lib", "/usr/lib"))),
    ]
    site = own.standard_library / "site-packages"
    return replace(
        layout,
        files={
            **layout.files,
            "pyvenv.cfg": f"home = {own.path.parent}\ninclude-system-site-packages = false\n".encode(),
        },
        links={**layout.links, "bin/python": str(own.path), "bin/python3": str(own.path)},
        mounts={**layout.mounts, **{str(path): path for path in needed}},
        hidden=[str(site)] if site.is_dir() else [],
        environment={**_PYTHON_VARIABLES, **layout.environment},
    )


async def install(launch: Launch, assets: Assets) -> Installed:
    """Raises `NotFound` or `Unavailable` if the packages cannot be had."""
    tree = await assets.tree(launch.packages, read_pins(launch.manifests)) if launch.packages else None
    wheels = None
    if launch.requirements is not None:
        wheels = await assets.in_thread(partial(assets.pip.install, launch.requirements))
    names = [name for name in tree.packages if _needs_compiling(tree, name)] if tree else []
    if len(names) > _MAX_ADDONS:
        raise Unavailable(f"more than {_MAX_ADDONS} of its packages need compiling")
    addons = {name: await assets.in_thread(partial(_compiled, tree, name, assets)) for name in names if tree}
    return Installed(tree, wheels, addons)


async def reinstall(launch: Launch, assets: Assets) -> Installed:
    """What a built app was built with."""
    try:
        return await install(launch, assets)
    except Missing as missing:
        raise HarnessFault(f"the server's packages were installed before, but now {missing}") from missing


def _needs_compiling(tree: Tree, name: str) -> bool:
    folder, record = tree.folder / "node_modules" / name, tree.packages[name]
    is_native = record.get("hasInstallScript") and not record.get("optional") and (folder / "binding.gyp").is_file()
    has_binary = any(PLATFORM in other for other in record.get("optionalDependencies", ()))
    return bool(is_native) and not (has_binary or (folder / "prebuilds").is_dir())


def _compiled(tree: Tree, name: str, assets: Assets) -> Path:
    """A copy of a native package, such as sqlite3, with what its install script makes in a container."""

    def fill(folder: Path) -> None:
        files = asyncio.run(_compile(tree, name))
        shutil.copytree(tree.folder / "node_modules" / name, folder / "package")
        for path, data in files.items():
            if path.endswith(".node"):
                (folder / "package" / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / "package" / path).write_bytes(data)

    # The script can read the whole tree, so a project with other packages must not get its result.
    return assets.cache.entry("addons", f"{name} {PLATFORM} {node().version} {tree.key}", fill) / "package"


async def _compile(tree: Tree, name: str) -> dict[str, bytes]:
    prefix, npm = node().path.parents[1], _npm_folder()
    if not (
        npm and (prefix / "include/node").is_dir() and all(Path("/usr/bin", tool).exists() for tool in ("g++", "make"))
    ):
        raise HarnessFault(f"{name} must be compiled. Install g++, make and the headers of Node.js.")
    source = tree.folder / "node_modules" / name
    script = json.loads((source / "package.json").read_bytes()).get("scripts", {}).get("install", "node-gyp rebuild")
    gyp = f"{HOME}/npm/node_modules/node-gyp/bin/node-gyp.js"
    flags = {"CFLAGS": "-O0", "CXXFLAGS": "-O0", "JOBS": "1"}  # SQLite then takes seconds, not minutes
    settings = {"npm_config_nodedir": str(prefix), "npm_config_build_from_source": "true", "npm_config_node_gyp": gyp}
    layout = _with_python(Installed(tree).layout(Launch(start="", environment=flags | settings), {}))
    shown = {str(path): path for path in (*map(Path, _COMPILER), prefix / "include/node") if path.exists()}
    layout = replace(
        layout,
        files={**layout.files, "bin/node-gyp": _program(f"node {gyp}")},
        links={link: target for link, target in layout.links.items() if link.startswith("bin/")},
        mounts={**layout.mounts, **shown},
        disk_mb=1024,
    )
    copy = f"cp -r {shlex.quote(f'{HOME}/node_modules/{name}/.')} ."
    line = f"{copy} && sh -c {shlex.quote(str(script))} && find . -type f ! -name '*.node' -delete"
    try:
        status, output, files = await run_to_files(layout, "", line, _COMPILE_SECONDS, 128 << 20)
    except LimitPassed as passed:
        raise Unavailable(f"compiling {name} {passed}") from None
    if status:
        raise Unavailable(f"{name} does not compile here, and its own download is out of reach:\n{output[-1500:]}")
    return files
