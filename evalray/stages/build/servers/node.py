"""Recognises a Node.js server, and the packages that it needs."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from evalray.assets.lockfiles import READERS
from evalray.stages.build.commands import requested_packages
from evalray.stages.build.plan import read_manifest, registry_range
from evalray.stages.build.servers.found import FoundServer, Texts, likelihood, nearest, own_code
from evalray.stages.extract.listing import imports_of

ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".jsx", ".tsx", "bin/www")
IMPORTS_A_SERVER = re.compile(
    r"""(?:\brequire\(|\bfrom)\s*+["'](?:node:)?"""
    r"""(?:express|koa|fastify|@hono/node-server|@hapi/hapi|@nestjs/core|polka|restify|http)["']"""
)
_LISTENS = re.compile(r"\.listen\(|\bserve\((?:\{|app)|\bserver\.start\(")
_RUNS = re.compile(r"\b(?:node|nodemon|tsx|ts-node(?:-dev)?)\s++(?:watch\s++)?((?:(?:-r \S++|-\S++)\s++)*+)([\w./-]++)")
_STARTS = ("start", "dev", "server", "serve", "start:server", "dev:server", "backend", "api")
_PREPARES = re.compile(r"(db:)?(init|setup|create|migrate|push|seed)([-:_]?(db|database))?", re.IGNORECASE)
_MIGRATES = re.compile(
    r"\b(?:drizzle-kit (?:push|migrate)|knex (?:migrate:latest|seed:run)|sequelize(?:-cli)? db:[\w:]++)"
)
_PACKAGE = re.compile(r"(@[a-z0-9][\w.-]*+/[\w.-]++|[a-z0-9][\w.-]*+)(?:/|$)")
_BUILT_IN = re.compile(
    r"assert|async_hooks|buffer|child_process|cluster|crypto|dgram|dns|events|fs|https?|http2|module|net|os|path"
    r"|perf_hooks|process|querystring|readline|stream|string_decoder|timers|tls|url|util|v8|vm|worker_threads|zlib"
)
_VIEW_ENGINE = re.compile(r"""view engine["'],\s*+["'](ejs|pug|hbs)""")
_BUNDLERS = ("vite", "react-scripts", "astro")
_TYPESCRIPT = {"tsx": "^4.19.0"}
_RENDERS = re.compile(r"hono/jsx|react-dom/server|@kitajs/html|express-react-views")
# NestJS reads the types of parameters, which tsx does not keep. The compiler writes its output despite type errors.
_COMPILE = "tsc --outDir dist --rootDir . --sourceMap --noEmitOnError false --incremental false --skipLibCheck"


def find_node_server(texts: Texts) -> FoundServer | None:
    code = own_code(texts, *ENDINGS)
    listening = sorted((path for path, text in code.items() if _LISTENS.search(text)), key=likelihood)
    if not listening or not any(map(IMPORTS_A_SERVER.search, code.values())):
        return None
    root = nearest(texts, listening[0], "package.json")
    if root is None:
        root = listening[0].removesuffix(posixpath.basename(listening[0]))
    scripts = _scripts(texts, root)
    named = [run for name in _STARTS for run in _runs(scripts.get(name, ""), root, code)]
    entry, flags = next((run for run in named if _leads_to_a_server(run[0], code)), (listening[0], ""))
    own, setup = entry.removeprefix(root), setup_of(texts, root, entry)
    if "@nestjs/core" in code[entry] and entry.endswith(".ts"):
        compiled = shlex.quote(f"dist/{own.removesuffix('.ts')}.js")
        return FoundServer(entry, root, f"node --enable-source-maps {compiled}", (_COMPILE, *setup))
    return FoundServer(entry, root, _command(own, flags), setup)


def setup_of(texts: Texts, root: str, entry: str) -> tuple[str, ...]:
    """The commands of the scripts that make or fill its database, with those that fill it last."""
    steps: list[str] = []
    for name, line in sorted(_scripts(texts, root).items(), key=lambda script: "seed" in script[0]):
        if _PREPARES.fullmatch(name):
            files = [run for run in _runs(line, root, texts) if run[0] != entry]
            steps += [_command(path.removeprefix(root), flags) for path, flags in files] or _MIGRATES.findall(line)
    return tuple(dict.fromkeys(steps))


def renders_components(texts: Texts) -> bool:
    """Whether its JSX is the server's."""
    return any(_RENDERS.search(text) for path, text in texts.items() if not path.endswith("-lock.json"))


def _scripts(texts: Texts, root: str) -> dict[str, str]:
    manifest = _manifest(texts.get(f"{root}package.json", "{}"))
    return {name: str(line) for name, line in _section(manifest, "scripts").items()}


def _manifest(text: str) -> Mapping[str, Any]:
    """One that cannot be read fails later, with npm's words."""
    with suppress(ValueError, RecursionError):
        if isinstance(manifest := json.loads(text), dict):
            return manifest
    return {}


def _section(manifest: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return section if isinstance(section := manifest.get(name), dict) else {}


def _runs(line: str, root: str, code: Texts) -> Iterator[tuple[str, str]]:
    """The files that a script gives to Node.js, each with the flags that load settings. dist/ stands for src/."""
    for flags, word in _RUNS.findall(line):
        stem = re.sub(r"\.[cm]?js$", "", posixpath.normpath(word))
        stems = (stem, f"{stem}/index", re.sub(r"^(dist|build)/", "src/", stem))
        paths = (posixpath.normpath(f"{root}{name}{ending}") for name in stems for ending in ("", *ENDINGS[:-1]))
        if path := next((path for path in paths if path in code), None):
            yield path, "".join(re.findall(r"(?:-r dotenv/config|--env-file=[\w.]+) ", flags))


def _leads_to_a_server(path: str, code: Texts) -> bool:
    return bool(_LISTENS.search(code[path])) or any(target.startswith(".") for target in imports_of(code[path]))


def _command(path: str, flags: str) -> str:
    return f"{'tsx' if path.endswith(('ts', 'sx')) else 'node'} {flags}{shlex.quote(f'./{path}')}"


def node_packages(
    files: Mapping[str, bytes], texts: Texts, root: str, commands: str, answer_text: str, *, whole: bool
) -> tuple[dict[str, str], dict[str, bytes]]:
    """With the manifest and its lock files. Unless `whole`, tools that no code names are left out."""
    code = "\n".join(text for path, text in own_code(texts, *ENDINGS).items() if path.startswith(root))
    if (manifest := texts.get(f"{root}package.json")) is None:
        server = "\n".join(filter(_may_be_the_servers, own_code(texts, *ENDINGS).values()))
        names = {found[1] for target in imports_of(server) if (found := _PACKAGE.match(target))}
        packages = {name: "*" for name in (*names, *_VIEW_ENGINE.findall(server)) if not _BUILT_IN.fullmatch(name)}
        if "express" in packages:
            packages["express"] = "^4.21.0"  # the routes that models write, such as "*", fail in version 5
        packages |= {name: spec for name, spec in requested_packages(answer_text, files).items() if spec != "*"}
        manifests = {}
    else:
        packages = read_manifest(manifest.encode())[0]
        needed = _section(_manifest(manifest), "dependencies")
        if not whole and not packages.keys() & _BUNDLERS:  # with one, the front end's tree serves for both
            tools = {"typescript" if "tsc " in commands else "", *re.findall(r"[\w-]++", commands)}
            tools |= {"sequelize-cli"} if "sequelize" in tools else set()
            packages = {
                name: spec for name, spec in packages.items() if name in {*needed, *tools} or _names(code, name)
            }
        packages = requested_packages(answer_text, files) | packages
        manifests = {"package.json": manifest.encode()} | {
            name: files[root + name] for name in READERS if root + name in files
        }
    packages = (_TYPESCRIPT if "tsx " in commands else {}) | packages
    return {name: registry_range(name, spec) for name, spec in sorted(packages.items())}, manifests


def _may_be_the_servers(text: str) -> bool:
    """A server may hold its page in a string."""
    return "document." not in text or "require(" in text or bool(IMPORTS_A_SERVER.search(text))


def _names(code: str, package: str) -> bool:
    return any(f"{quote}{package}{end}" in code for quote in "'\"" for end in (quote, "/"))
