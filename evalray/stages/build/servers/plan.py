"""Whether an answer has a back end that its page needs, and how to run it."""

import codecs
import posixpath
import re
from collections.abc import Mapping

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.record import Record
from evalray.core.samples import Answer, Launch
from evalray.sandbox.container import HOME
from evalray.stages.build.plan import BuildPlan, check_paths
from evalray.stages.build.servers import node
from evalray.stages.build.servers.found import FoundServer, Texts, nearest, own_code
from evalray.stages.build.servers.listing import may_list_a_server, server_files
from evalray.stages.build.servers.python import find_python_server
from evalray.stages.build.servers.requirements import MANIFESTS, newer_python, requirements
from evalray.stages.extract import read_answer
from evalray.stages.extract.frameworks import calls_server

PORT = "3000"
PAGES = (".html", ".htm", ".ejs", ".pug", ".jade", ".hbs", ".handlebars", ".njk", ".j2", ".jinja", ".jinja2")
_COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte", ".astro")
_TEXTS = (
    *PAGES,
    *_COMPONENTS,
    *node.ENDINGS,
    ".py",
    ".json",
    ".txt",
    ".toml",
    ".ini",
    "Pipfile",
    ".env",
    ".python-version",
)
_TOOL = re.compile(r'"(vite|react-scripts|astro|@angular/core|@vue/cli-service|webpack|parcel)"\s*+:')
_OWN_SERVER = re.compile(
    r'"(next|nuxt|@sveltejs/kit|@angular/ssr|@remix-run/dev|@react-router/dev|@tanstack/react-start)"\s*+:'
)
_BUILT_SERVERS = {"nuxt": ".output/server/index.mjs", "sveltekit": f"{HOME}/tools/sveltekit-server.cjs"}
_OTHER_RUNTIME = re.compile(
    r"""\b(Bun|Deno)\.serve\(|from ["'](?:hono/)?(bun|deno|cloudflare)\b|from ["'](elysia)["']"""
)
_CALLS = re.compile(
    r"""["'`}]/api\b|(?:\bfetch|\baxios(?:\.\w++)?|\$\.\w++)\(\s*+["'`][\w/-]++["'`?]|"proxy"\s*+:|\bproxy: ?\{"""
)
_IS_SERVED = re.compile(r"""<%|["']/static/|\bmethod=["']?(?i:post)|\bhx-(?:get|post)""")
_SENDS_PAGES = re.compile(r"static|render|template|send_?file|readFile|\.html", re.IGNORECASE)
_TEMPLATE_FOLDER = re.compile(r"(^|/)(templates|views)/")
_DATABASES = re.compile(
    r"""(?:require\(|from )["'](mongoose|mongodb|pg|mysql2?|mssql|i?o?redis|firebase-admin)["'/]"""
    r"|^(?:import|from) (pymongo|motor|psycopg2?|asyncpg|MySQLdb|mysql|pymysql|redis|flask_(?:mysqldb|pymongo))\b"
    r"""|["'](postgres(?:ql)?|mysql)(?:\+\w++)?://|django\.db\.backends\.(postgresql|mysql)|dialect: *+["'](\w++)""",
    re.MULTILINE,
)
_NOT_RUN = re.compile(
    r"""(?:require\(|from )["'](socket\.io|ws|express-ws|@nestjs/websockets|@prisma/client)["']"""
    r"|^(?:import|from) (flask_socketio|flask_sock|socketio|channels)\b|\.(websocket)\(",
    re.MULTILINE,
)


class ServerPlan(Record):
    launch: Launch
    files: dict[str, bytes]
    install: str | None = None  # the task's own command, which must succeed
    setup: tuple[str, ...] = ()  # ours, which may fail
    pages: tuple[str, ...] = ()
    builds_front_end: bool = False
    cut_off: bool = False


def plan_server(answer: Answer, install: str | None, start: str | None) -> ServerPlan | None:
    """None for an app that needs no server. `install` and `start` are the task's own commands."""
    given, cut_off = read_answer(answer)
    if isinstance(given, str):
        if not (start or may_list_a_server(given)):
            return None
        given = {path: text.encode() for path, text in server_files(given).items()}
    files = {path: data for path, data in sorted(given.items()) if "node_modules/" not in path}
    texts = {path: _text(data) for path, data in files.items() if path.endswith(_TEXTS)}
    found = find_python_server(texts) or node.find_node_server(texts)
    manifests = "\n".join(text for path, text in texts.items() if posixpath.basename(path) == "package.json")
    if not (found or start) and (runtime := _other_runtime(texts)):
        raise Unscorable(Outcome.UNSUPPORTED, f"the server needs its own runtime ({runtime})")
    renders = bool(found) and node.renders_components(texts)
    builds = not start and (bool(_TOOL.search(manifests)) or (_has_lone_components(texts) and not renders))
    if not (start and files) and (not found or _OWN_SERVER.search(manifests) or not _is_needed(texts, found, builds)):
        return None
    check_paths(files)
    if builds and _has_only_templates(texts):
        raise Unscorable(Outcome.UNSUPPORTED, "evalray does not build the scripts of a server's templates")
    _refuse_what_is_out_of_reach(texts)
    server = FoundServer(found.entry if found else "", "", start) if start else found
    assert server
    return ServerPlan(
        launch=_launch(files, texts, server, answer.text, install, own_start=bool(start)),
        files=_with_settings(files),
        install=install,
        setup=() if install else server.setup,
        pages=found.pages if found else (),
        builds_front_end=builds,
        cut_off=cut_off,
    )


def plan_built_server(planned: BuildPlan) -> ServerPlan | None:
    """The server that the build of a Nuxt or SvelteKit project makes. Its `files` are those to build."""
    if not (script := _BUILT_SERVERS.get(planned.tool)):
        return None
    files = _with_settings(planned.files)
    texts = {path: _text(data) for path, data in files.items() if path.endswith(_TEXTS)}
    _refuse_what_is_out_of_reach(texts)
    launch = Launch(
        root=planned.root,
        start=f"node --enable-source-maps {'--env-file=.env ' * ('.env' in files)}{script}",
        environment={"PORT": PORT, "HOST": "127.0.0.1", "NODE_ENV": "production"},
        packages=planned.packages,
        manifests=planned.manifests,
    )
    return ServerPlan(launch=launch, files=files, setup=node.setup_of(texts, "", ""))


def _other_runtime(texts: Texts) -> str | None:
    """Only where a page needs it: one that stands alone is run."""
    code = own_code(texts, *node.ENDINGS)
    for path, text in code.items():
        if (found := _OTHER_RUNTIME.search(text)) and _is_needed(texts, FoundServer(path, "", ""), builds=False):
            return next(filter(None, found.groups()))
    return None


def _text(data: bytes) -> str:
    """PowerShell writes `pip freeze` in UTF-16."""
    return data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig", "replace")


def _has_only_templates(texts: Texts) -> bool:
    pages = [path for path in texts if path.endswith(PAGES)]
    return bool(pages) and all(map(_TEMPLATE_FOLDER.search, pages))


def _has_lone_components(texts: Texts) -> bool:
    """Those that only a build with our template could put on a page."""
    in_the_page = any("text/babel" in text for path, text in texts.items() if path.endswith(PAGES))
    return any(path.endswith(_COMPONENTS[:3]) for path in texts) and not (in_the_page or _has_only_templates(texts))


def _is_needed(texts: Texts, server: FoundServer, builds: bool) -> bool:
    """A page that stands alone beside a server is run as it is."""
    scripts = own_code(texts, *node.ENDINGS)
    servers = {path for path, text in scripts.items() if node.IMPORTS_A_SERVER.search(text) or path == server.entry}
    pages = {path: text for path, text in texts.items() if path.endswith(PAGES)}
    endings = (*PAGES, *_COMPONENTS, *node.ENDINGS, "package.json")
    front = (text for path, text in texts.items() if path.endswith(endings) and path not in servers)
    if any(calls_server(text) or _CALLS.search(text) for text in front):
        return True
    if builds or not pages:
        return not builds
    code = (text for path, text in texts.items() if path.endswith(".py") or path in servers)
    is_served = any(map(_IS_SERVED.search, pages.values())) and any(map(_SENDS_PAGES.search, code))
    return is_served or any(map(_TEMPLATE_FOLDER.search, pages))


def _refuse_what_is_out_of_reach(texts: Texts) -> None:
    """The app would be blamed for every request that fails."""
    code = "\n".join(own_code(texts, ".py", *node.ENDINGS).values())
    if (found := _DATABASES.search(code)) and "sqlite" not in code.lower():
        name = next(filter(None, found.groups()))
        raise Unscorable(
            Outcome.UNSUPPORTED, f"the server needs a database server ({name}). Only SQLite and files work"
        )
    if found := _NOT_RUN.search(code):
        raise Unscorable(
            Outcome.UNSUPPORTED, f"evalray does not run servers that use {next(filter(None, found.groups()))}"
        )


def _launch(
    files: Mapping[str, bytes],
    texts: Texts,
    server: FoundServer,
    answer_text: str,
    install: str | None,
    *,
    own_start: bool,
) -> Launch:
    commands = "\n".join([server.start, install or "", *server.setup])
    is_python = server.entry.endswith(".py") or bool(re.search(r"\b(python3?|pip3?)\b", commands))
    uses_node = bool(re.search(r"\b(node|tsx|npm|npx|yarn|pnpm)\b", commands)) or not is_python
    outermost = min((path for path in texts if posixpath.basename(path) in MANIFESTS), key=len, default="")
    folder = "" if own_start and "package.json" in texts else nearest(texts, server.entry, "package.json")
    package_root = server.root if folder is None else folder
    packages, manifests = dict[str, str](), dict[str, bytes]()
    if uses_node:
        whole = own_start or bool(install)
        packages, manifests = node.node_packages(
            files, texts, package_root, commands, f"{answer_text}\n{commands}", whole=whole
        )
    return Launch(
        root=server.root,
        start=server.start,
        environment={"PORT": PORT} if own_start or is_python else {},
        packages=packages,
        package_root=package_root,
        manifests=manifests,
        requirements=requirements(texts, server.entry or outermost, commands) if is_python else None,
        substitutes=newer_python(texts, server.entry or outermost) if is_python else (),
    )


def _with_settings(files: dict[str, bytes]) -> dict[str, bytes]:
    """With .env made from its example, as a README would say."""
    examples = {
        re.sub(r"\.\w+$", "", path): data
        for path, data in files.items()
        if re.search(r"(^|/)\.env\.(example|sample)$", path)
    }
    return dict(sorted((examples | files).items()))
