"""From what `tasks=` says to a domain with its data, and to its tasks."""

import json
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path
from random import Random
from types import ModuleType

from evalray.recipes import HarnessFault, UsageError, at, content_key, did_you_mean, plugin_digest, well_formed_json
from evalray.recipes.genui.database import Database, Refusal, Tables
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import retail, retail_tasks
from evalray.recipes.genui.scenarios import Call, DomainSource, Scenario, ScenarioTask

MAX_TASKS = 100_000
_BUNDLED = ("flights", "hotels")
_PRESETS = {"small": 300, "large": 1000}
_DRAWS = 1000  # in a row without a new task, before a generator is taken to have no more

_loading = threading.Lock()


@dataclass(frozen=True)
class Environment:
    domain: Domain
    db: Database  # never changed: see Domain.call
    origin: DomainSource


def environment_of(domain: Domain, seed: int, location: str = "", source: str = "") -> Environment:
    tables = domain.data(Random(seed))
    digest = content_key(tables, domain.rules, [each.manual for each in domain.tools.values()], source)
    return Environment(domain, Database(tables), DomainSource(location=location, seed=seed, digest=digest))


def open_environment(location: str, seed: int) -> Environment:
    """`location` is the value of `tasks=`."""
    return _load(_parsed(location)[0], seed)


def find_environment(origin: DomainSource) -> Environment:
    """On a worker: the very domain and data that the run was planned with."""
    with _loading:  # its samples start at once, and one load serves them all
        return _checked(origin)


@lru_cache(maxsize=8)
def _checked(origin: DomainSource) -> Environment:
    remedy = "Every node needs the same evalray, and the same files at the same path."
    try:
        env = _load(origin.location, origin.seed)
    except UsageError as error:
        raise HarnessFault(f"a worker cannot load the domain. {error} {remedy}") from None
    if env.origin != origin:
        raise HarnessFault(f"{origin.location} is not what it was when the run was planned. {remedy}")
    return env


def read_tasks(location: str, seed: int) -> Iterator[ScenarioTask]:
    place, size = _parsed(location)
    env = _load(place, seed)
    for name, errand in _listed(env, Path(place, "tasks.json")) if size is None else _drawn(env, size):
        scenario = Scenario(
            domain=env.domain.name,
            origin=env.origin,
            goal=errand.goal,
            reference=Call(tool=errand.tool, arguments=errand.arguments),
            withheld=errand.withheld,
        )
        yield ScenarioTask(id=name, prompt=errand.request, scenario=scenario, category=errand.tool)


def _parsed(location: str) -> tuple[str, int | None]:
    """A bundled domain's name or an absolute path, and how many tasks to draw. A folder lists its own."""
    found = re.fullmatch(rf"({'|'.join(_BUNDLED)}|.+\.py)(?::(.*))?", location)
    name, size = (found[1], found[2] or "small") if found else (location, "")
    if name not in _BUNDLED:
        path = Path(name).expanduser().absolute()
        if not path.exists():
            hint = did_you_mean(name.partition(":")[0], _BUNDLED)
            raise UsageError(
                f"tasks={location}: there is no such file, folder or domain.{hint} "
                "Give flights:N, hotels:N, FILE.py:N, or a folder with db.json, policy.md and tasks.json."
            )
        name = str(path.parent if path.name == "tasks.json" else path)
    if not found:
        return name, None
    number = _PRESETS.get(size) or (int(size) if re.fullmatch(r"[0-9]{1,9}", size) else 0)
    if not 1 <= number <= MAX_TASKS:
        raise UsageError(f"tasks={location}: after the colon comes small, large or a number from 1 to {MAX_TASKS}.")
    return name, number


def _load(place: str, seed: int) -> Environment:
    if place in _BUNDLED:
        return environment_of(import_module(f"evalray.recipes.genui.domains.{place}_tasks").DOMAIN, seed, place)
    path = Path(place)
    if path.suffix == ".py":
        return _from_python(path, seed)
    if not path.is_dir():
        raise UsageError(f"{path} is not a folder with db.json, policy.md and tasks.json, nor a domain's .py file.")
    return environment_of(retail.shop(_text(path / "policy.md").strip(), _tables(path / "db.json")), 0, place)


def _from_python(path: Path, seed: int) -> Environment:
    source = _text(path)
    module = ModuleType(f"evalray_domain_{content_key(source)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # where pydantic and dataclasses look for the names in annotations
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        if not isinstance(domain := getattr(module, "DOMAIN", None), Domain):
            raise UsageError("it must set DOMAIN to an evalray.forms.Domain.")
        code = plugin_digest(type("InModule", (), {"__module__": module.__name__}))  # with all that it imports
        return environment_of(domain, seed, str(path), f"{source}{code}")
    except Exception as error:  # the user's own code, which can raise anything
        raise UsageError(f"{path}: {error if isinstance(error, UsageError) else repr(error)}") from error


def _text(path: Path) -> str:
    with at(str(path)):
        data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise UsageError(f"{path}: {error}. Save it as UTF-8.") from None


def _json(path: Path) -> object:
    text = _text(path)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}.") from None
    return well_formed_json(value) if "\\ud" in text.lower() else value


def _tables(path: Path) -> Tables:
    tables, names = _json(path), ("users", "orders", "products")
    for name in names:
        rows = tables.get(name) if isinstance(tables, dict) else None
        if not isinstance(rows, dict) or not all(isinstance(row, dict) for row in rows.values()):
            raise UsageError(f"{path}: a retail database has {name!r}, an object that maps each id to its row.")
    assert isinstance(tables, dict)
    return {name: tables[name] for name in names}


def _listed(env: Environment, path: Path) -> list[tuple[str, Errand]]:
    tasks = _json(path)
    with at(str(path)):
        errands = list(retail_tasks.errands(env.domain, env.db.copy(), tasks))
        names = [name for name, _ in errands]
        if not names:
            raise UsageError("no task has exactly one writing action.")
        if len(set(names)) < len(names):
            raise UsageError(f"two tasks have the id {next(name for name in names if names.count(name) > 1)!r}.")
    return errands


def _drawn(env: Environment, size: int) -> Iterator[tuple[str, Errand]]:
    """Distinct tasks that the rules allow and that change something. A larger set starts with a smaller one."""
    domain, rng, db = env.domain, Random(f"tasks {env.origin.seed}"), env.db.copy()
    if domain.errand is None:
        raise UsageError(f"The domain {domain.name} has no `errand`, so it cannot make tasks.")
    seen: set[str] = set()
    last, problem = 0, "they repeat"
    for draw in count():
        if len(seen) == size:
            return
        if draw - last > _DRAWS:
            raise UsageError(f"The domain {domain.name} gave only {len(seen)} of {size} tasks. After that, {problem}.")
        errand = domain.errand(db, rng)
        if (key := content_key(errand.tool, errand.arguments)) in seen:
            continue
        try:
            if not env.domain.call(env.db, errand.tool, errand.arguments)[1].changes():
                raise Refusal("the call changes nothing")
        except Refusal as refusal:
            problem = f"{errand.tool} was refused: {refusal}"
            continue
        seen.add(key)
        last = draw
        yield f"{domain.name}-{len(seen)}", errand
