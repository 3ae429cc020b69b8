"""Recognises a Flask, FastAPI or Django server."""

import posixpath
import re
import shlex

from evalray.stages.build.servers.found import FoundServer, Texts, folders_above, likelihood, own_code

IMPORTS_A_SERVER = re.compile(r"^(?:from|import) (?:flask|fastapi|django)\b", re.MULTILINE)
_APP = re.compile(r"^(\w++)(?:: ?\w++)? *+= *+(?:\w++\.)?(Flask|FastAPI|create_app)\(", re.MULTILINE)
_FACTORY = re.compile(r"^def (create_app|make_app)\(", re.MULTILINE)
_RUNS_ITSELF = re.compile(r"^[ \t]*+(?:app|application|uvicorn|create_app\(\))\.run\(", re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"^[ \t]*+from \.", re.MULTILINE)
_PREPARES = re.compile(r"(init|create|setup|seed|build|populate)_?(db|database|data|tables)\.py|seeds?\.py")
_PREPARING = r"(?:init|create|setup|seed)[-_]?(?:db|database|tables)|db[-_]?(?:init|create|seed)|seed"
_COMMAND = re.compile(
    rf"""\.command\((?:name=)?["']({_PREPARING})["']|\.command\(\)\s++(?:@.*+\s++)*+def ({_PREPARING})\("""
)
_ROUTE = re.compile(r"""^[ \t]*+(?:@\w++\.(?:route|get)|path|re_path|url)\(r?["']\^?/?+([\w/-]++)\$?["']""", re.M)


def find_python_server(texts: Texts) -> FoundServer | None:
    code = own_code(texts, ".py")
    if not any(map(IMPORTS_A_SERVER.search, code.values())):
        return None
    managers = [path for path, text in code.items() if posixpath.basename(path) == "manage.py" and "django" in text]
    return _django(min(managers, key=likelihood), code, texts) if managers else _flask_or_fastapi(code, texts)


def _pages(code: Texts) -> tuple[str, ...]:
    paths = (
        path
        for _, text in sorted(code.items(), key=lambda item: "admin.site" not in item[1])
        for path in _ROUTE.findall(text)
    )
    return tuple(dict.fromkeys(path for path in paths if not path.startswith(("admin", "api"))))


def _django(entry: str, code: Texts, texts: Texts) -> FoundServer:
    """An app without migrations gets its tables from `--run-syncdb`."""
    setup = ("python manage.py makemigrations --noinput", "python manage.py migrate --noinput --run-syncdb")
    root = entry.removesuffix("manage.py")
    has_migrations = any(re.search(r"/migrations/\d", path) for path in texts)
    static = any("django.contrib.staticfiles" in text for text in code.values())  # served even without DEBUG
    start = "python manage.py runserver --noreload" + " --insecure" * static
    return FoundServer(entry, root, start, setup[has_migrations:], _pages(code))


def _flask_or_fastapi(code: Texts, texts: Texts) -> FoundServer | None:
    """A file that starts its own server is run, since it may also make its tables."""
    is_fastapi = any("FastAPI(" in text for text in code.values())
    for sign in (_RUNS_ITSELF, _APP, _FACTORY):
        if entry := min((path for path, text in code.items() if sign.search(text)), key=likelihood, default=None):
            break
    else:
        return None
    root = _import_root(entry, code, texts)
    module = entry.removeprefix(root).removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    app = _APP.search(code[entry])
    factory = None if app else _FACTORY.search(code[entry])
    target = shlex.quote(f"{module}:{found[1]}" if (found := app or factory) else f"{module}:app")
    flask = f"FLASK_APP={shlex.quote(module) if factory else target} python -m flask"
    if sign is _RUNS_ITSELF and not entry.endswith("__init__.py"):
        start = f"python -m {shlex.quote(module)}" if "." in module else f"python -- {shlex.quote(module)}.py"
    else:
        start = f"python -m uvicorn {target}{' --factory' * bool(factory)}" if is_fastapi else f"{flask} run"
    return FoundServer(entry, root, start, _setup(root, None if is_fastapi else flask, code, texts), _pages(code))


def _import_root(entry: str, code: Texts, texts: Texts) -> str:
    """The folder from which the entry's imports work: above its package, if it has or names one."""
    folders = list(folders_above(entry))
    text = "\n".join(text for path, text in code.items() if path.startswith(folders[0]))
    for depth in range(len(folders) - 1, 0, -1):
        package = posixpath.basename(folders[depth - 1].rstrip("/"))
        names_it = re.search(
            rf"""^[ \t]*+(?:from|import) {re.escape(package)}[. ]|["']{re.escape(package)}/(?:static|templates)""",
            text,
            re.M,
        )
        if names_it and f"{folders[0]}{package}.py" not in code:
            return folders[depth]
    in_a_package = entry.endswith("__init__.py") or _RELATIVE_IMPORT.search(code[entry])
    if in_a_package and len(folders) > 1:
        return next((folder for folder in folders[1:] if f"{folder}__init__.py" not in texts), "")
    return folders[0]


def _setup(root: str, flask: str | None, code: Texts, texts: Texts) -> tuple[str, ...]:
    everything, steps = "\n".join(code.values()), []
    if flask and f"{root}migrations/env.py" in texts:
        steps.append(f"{flask} db upgrade")
    elif f"{root}alembic.ini" in texts:
        steps.append("python -m alembic upgrade head")
    elif flask and "SQLAlchemy(" in everything and "create_all" not in everything:  # left to `flask shell`
        steps.append(
            f"""echo '__import__("flask").current_app.extensions["sqlalchemy"].create_all()' | {flask} shell"""
        )
    commands = (quoted or function.replace("_", "-") for quoted, function in _COMMAND.findall(everything))
    steps += [f"{flask} {command}" for command in sorted(commands, key=lambda name: "seed" in name) if flask]
    scripts = sorted(
        (path.removeprefix(root) for path in code if path.startswith(root)), key=lambda name: "seed" in name
    )
    return (*steps, *(f"python {script}" for script in scripts if _PREPARES.fullmatch(script)))
