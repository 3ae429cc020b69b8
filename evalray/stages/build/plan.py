"""What kind of project it is, and which packages it needs. Of a package.json's scripts, none is ever run."""

import codecs
import json
import posixpath
import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Literal, NoReturn

from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.lockfiles import READERS, Pins, read_pins
from evalray.assets.specs import registry_spec
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.record import Record
from evalray.stages.build import template
from evalray.stages.build.commands import requested_packages
from evalray.stages.extract import Project
from evalray.stages.extract.frameworks import calls_server, server_framework
from evalray.stages.extract.listing import SCRIPT_ENDINGS

Tool = Literal["next", "nuxt", "sveltekit", "astro", "angular", "react-scripts", "vite"]

MAX_FILES = 10_000
MAX_PACKAGES = 300
# By package. Those that bring a bundler along come first.
_TOOLS: dict[str, Tool] = {
    "next": "next",
    "nuxt": "nuxt",
    "@sveltejs/kit": "sveltekit",
    "astro": "astro",
    "@angular/cli": "angular",
    "react-scripts": "react-scripts",
    "vite": "vite",
}
_ON_TOP_OF_VITE = ("@remix-run/dev", "@react-router/dev", "@tanstack/react-start", "@analogjs/platform")
_OTHER_TOOLS = ("@angular/core", "@vue/cli-service", "gatsby", "webpack", "parcel", "rollup", "esbuild")
_NOT_BUILT = (*READERS, "bun.lockb", ".npmrc")
_OUTPUT = re.compile(r"(^|/)node_modules(/|$)|^(\.next|\.astro|\.output|dist|out)/")
_BUILD_COMMAND = re.compile(rf"(npx )?({'|'.join(_TOOLS)}|nuxi|ng) build( --(turbopack|turbo|webpack|emptyOutDir))?")
_MAKES_NOTHING = re.compile(
    r"(npx )?(tsc|vue-tsc|svelte-check|astro check|next lint|eslint|husky|echo|rm|rimraf|svelte-kit|nux[ti] prepare)\b"
)
_PACKAGE_NAME = re.compile(rb'"name"\s*:\s*"([^"]+)"')
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 1000


class BuildPlan(Record):
    tool: Tool
    packages: dict[str, str]
    pins: Pins
    manifests: dict[str, bytes]  # package.json and the lock files, which `pins` come from
    skipped: str | None  # a command of its scripts that may prepare the build, and that we do not run
    sources: dict[str, bytes]  # the answer's own files, by their paths in the answer
    root: str  # of the project among them: "" or "frontend/"
    files: dict[str, bytes]  # what is built, from that root


def plan(project: Project, answer_text: str = "", *, has_server: bool = False) -> BuildPlan:
    """Raises `Unscorable` for a project that npm would refuse, or that we cannot build."""
    check_paths(project.files)
    root = _root(project.files)
    sources = {path: data for path, data in project.files.items() if not _OUTPUT.search(path.removeprefix(root))}
    files = {path.removeprefix(root): data for path, data in sources.items() if path.startswith(root)}
    locks = {name: files[name] for name in READERS if name in files}
    files = {path: data for path, data in files.items() if posixpath.basename(path) not in _NOT_BUILT}
    files |= {path: data.removeprefix(codecs.BOM_UTF8) for path, data in files.items() if path.endswith(".json")}
    packages, scripts = read_manifest(files.get("package.json", b"{}"))
    tool = _tool(packages)
    if other := next((each for each in (*_ON_TOP_OF_VITE, *(() if tool else _OTHER_TOOLS)) if each in packages), None):
        raise Unscorable(Outcome.UNSUPPORTED, f"evalray does not build projects that use {other}")
    if tool is None:
        _refuse_without_tool(project, files, scripts)
        files, packages = template.complete(files, packages)
        tool = _tool(packages)
        assert tool
    _refuse_unfit(tool, packages, files)
    packages = requested_packages(answer_text, files) | packages
    if tool == "next" and any(path.endswith((".ts", ".tsx", "tsconfig.json")) for path in files):
        packages = template.versions()["types"] | packages
    if tool != "next" and not has_server:
        _refuse_server(sources)
    if len(packages) > MAX_PACKAGES:
        raise Unscorable(Outcome.UNSUPPORTED, f"the project has more than {MAX_PACKAGES} dependencies")
    packages = {name: registry_range(name, wanted) for name, wanted in sorted(packages.items())}
    _refuse_workspaces(sources, root, packages)
    manifests = {"package.json": files["package.json"], **locks}
    try:
        pins = read_pins(manifests)
    except NotFound as error:
        _fail(f"npm error EINVALID: in package.json, {str(error)[:500]}")
    except Unavailable as error:
        raise Unscorable(Outcome.UNSUPPORTED, str(error)) from None
    return BuildPlan(
        tool=tool,
        packages=packages,
        pins=pins,
        skipped=_skipped(scripts),
        manifests=manifests,
        sources=sources,
        root=root,
        files=files,
    )


def _tool(packages: Mapping[str, str]) -> Tool | None:
    return next((tool for package, tool in _TOOLS.items() if package in packages), None)


def _refuse_unfit(tool: Tool, packages: Mapping[str, str], files: Mapping[str, bytes]) -> None:
    """An answer often gives only the files to put into a project that the framework's own command makes."""
    needed = {"angular": "angular.json", "sveltekit": "src/app.html"}.get(tool)
    if needed and needed not in files:
        raise Unscorable(Outcome.UNSUPPORTED, f"the project has no {needed}, and evalray has no template for {tool}")
    if tool == "nuxt" and re.match(r"[\^~]?[12]\b", packages["nuxt"]):
        raise Unscorable(Outcome.UNSUPPORTED, "evalray builds Nuxt 3 and later")


def _fail(log: str) -> NoReturn:
    raise Unscorable(Outcome.BUILD_FAILED, log)


def check_paths(files: Mapping[str, bytes]) -> None:
    if len(files) > MAX_FILES:
        raise Unscorable(Outcome.UNSUPPORTED, f"the project has more than {MAX_FILES:,} files")
    for path in files:
        parts = path.split("/")
        too_long = len(path.encode()) > _MAX_PATH_BYTES or max(len(each.encode()) for each in parts) > _MAX_NAME_BYTES
        if too_long or "\0" in path or {"", ".", ".."} & set(parts):
            _fail(f"{path[:200]!r} cannot be the path of a file in the project")
        if clash := next((up for end in range(1, len(parts)) if (up := "/".join(parts[:end])) in files), None):
            _fail(f"{clash} is both a file and a folder")


def _root(files: Mapping[str, bytes]) -> str:
    """The folder of the outermost package.json that names a build tool, or else of the outermost page."""
    named = re.compile(rf'"({"|".join(_TOOLS)})"\s*+:'.encode())
    marks = [
        (name != "package.json" or not named.search(data), path.count("/"), path.removesuffix(name))
        for path, data in files.items()
        if (name := posixpath.basename(path)) in ("package.json", "index.html") and "node_modules/" not in path
    ]
    root = min(marks, default=(False, 0, ""))[2]
    return root.removesuffix("public/")


def read_manifest(data: bytes) -> tuple[dict[str, str], dict[str, str]]:
    """The dependencies, and the scripts."""
    try:
        manifest = json.loads(data)
    except (ValueError, RecursionError) as error:
        _fail(f"npm error EJSONPARSE: package.json is not valid JSON: {error}")
    if not isinstance(manifest, dict):
        _fail("npm error EJSONPARSE: package.json does not hold an object")
    packages: dict[str, str] = {}
    for kind in ("peerDependencies", "dependencies", "devDependencies"):
        listed = manifest.get(kind) or {}
        if not isinstance(listed, dict) or not all(isinstance(each, str) for each in listed.values()):
            _fail(f'npm error: "{kind}" in package.json must give each package a version, as a string')
        packages |= listed
    scripts = manifest.get("scripts")
    return packages, {name: str(line) for name, line in scripts.items()} if isinstance(scripts, dict) else {}


def _skipped(scripts: Mapping[str, str]) -> str | None:
    lines = (scripts.get(name, "") for name in ("preinstall", "install", "postinstall", "prepare", "prebuild", "build"))
    commands = (command.strip() for line in lines for command in re.split(r"&&|;", line))
    before = takewhile(lambda command: not _BUILD_COMMAND.fullmatch(command), commands)
    return next((command for command in before if command and not _MAKES_NOTHING.match(command)), None)


def _refuse_without_tool(project: Project, files: Mapping[str, bytes], scripts: Mapping[str, str]) -> None:
    if called := re.search(rf'[" ]({"|".join(_TOOLS)})[" ]', json.dumps(scripts)):
        _fail(f"{called[1]}: not found. The scripts in package.json call it, but it is not among the dependencies.")
    if any(path.endswith(".svelte") or b"@angular/" in data for path, data in files.items()):
        raise Unscorable(Outcome.UNSUPPORTED, f"{project.needs}, and the answer has no Vite project for it")


def _refuse_server(sources: Mapping[str, bytes]) -> None:
    """Without its back end, a front end would be blamed for every request that fails."""
    codes = [
        (path.rpartition(".")[2], data.decode(errors="replace"))
        for path, data in sources.items()
        if path.endswith((*SCRIPT_ENDINGS, ".py", ".php")) and ".config." not in path
    ]
    server = next(filter(None, map(server_framework, codes)), None)
    if server and any(calls_server(code[1]) for code in codes if not server_framework(code)):
        raise Unscorable(Outcome.UNSUPPORTED, f"{server} needs its own runtime")


def registry_range(name: str, wanted: str) -> str:
    try:
        registry_spec(name, wanted)
    except NotFound as error:
        _fail(f"npm error EINVALID: in package.json, {str(error)[:500]}")
    except Unavailable:
        _refuse_dependency(name)
    return wanted.strip() or "*"


def _refuse_dependency(name: str) -> NoReturn:
    where = "a git address, a URL, a file or a workspace"
    reason = f"the dependency {name[:200]} is {where}. Only registry packages are installed"
    raise Unscorable(Outcome.UNSUPPORTED, reason)


def _refuse_workspaces(sources: Mapping[str, bytes], root: str, packages: Mapping[str, str]) -> None:
    """The registry lacks a project's own packages, or has a stranger's under their names."""
    manifests = {path: data for path, data in sources.items() if posixpath.basename(path) == "package.json"}
    if any(b'"workspaces"' in data for data in manifests.values()):
        others = (_PACKAGE_NAME.search(data) for path, data in manifests.items() if path != f"{root}package.json")
        if own := packages.keys() & {found[1].decode(errors="replace") for found in others if found}:
            _refuse_dependency(min(own))
