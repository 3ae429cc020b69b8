"""Reads which versions a project has chosen. Of a lock file, only names and versions are believed."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from evalray.assets.asset import Missing, Unavailable
from evalray.assets.specs import Spec, registry_spec
from evalray.core.record import Record

MAX_LOCKED = 10_000
MAX_ALIASES = 50  # each costs a call of npm
_FOLDER = "node_modules/"
_KINDS = ("dependencies", "devDependencies", "optionalDependencies")
_YARN_ENTRY = re.compile(r"^([^\s#].*):\n((?: .*\n?)*)", re.M)
_YARN_VERSION = re.compile(r'^  version:? "?([^\s"]+)', re.M)
_YARN_NEEDS = re.compile(r"^  (?:optionalD|d)ependencies:\n((?:    .*\n?)*)", re.M)
_YARN_NEED = re.compile(r'^    "?([^\s":]+)"?:? "?([^"\n]+)', re.M)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")

# From a dependency's name and the lock file's word for it, to its version and its own dependencies.
_LookUp = Callable[[str, str], tuple[str, Mapping[str, str]] | None]


class Pins(Record):
    """What decides a project's packages, apart from the ranges of those that it must have."""

    versions: dict[str, str] = {}  # by path from the project's root: "1.2.3", or "npm:name@1.2.3" for an alias
    overrides: dict[str, Any] = {}  # as in package.json
    optional: dict[str, str] = {}  # its optionalDependencies


def read_pins(files: Mapping[str, bytes]) -> Pins:
    """A lock file that cannot be read is ignored, as npm does. Raises `Missing` for a bad override."""
    manifest = json.loads(files.get("package.json", b"{}"))
    wanted = {name: spec for kind in _KINDS for name, spec in _section(manifest, kind)}
    versions: dict[str, str] = {}
    for name in (name for name in READERS if name in files):
        with suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
            text = files[name].decode("utf-8-sig").replace("\r\n", "\n")
            versions = {path: version for path, version in READERS[name](text, wanted) if _is_release(path, version)}
            break
    if len(versions) > MAX_LOCKED or sum(version.startswith("npm:") for version in versions.values()) > MAX_ALIASES:
        raise Unavailable(f"the lock file has more than {MAX_LOCKED:,} packages or {MAX_ALIASES} aliases")
    overrides = dict(_section(manifest, "overrides"))
    _check_overrides(overrides)
    optional = {name: spec for name, spec in _section(manifest, "optionalDependencies") if _in_registry(name, spec)}
    return Pins(versions=dict(sorted(versions.items())), overrides=overrides, optional=optional)


def _section(record: Mapping[str, Any], name: str) -> Iterator[tuple[str, Any]]:
    return iter(section.items() if isinstance(section := record.get(name), dict) else ())


def _check_overrides(overrides: Mapping[str, Any]) -> None:
    for value in overrides.values():
        if isinstance(value, dict):
            _check_overrides(value)
        elif not (isinstance(value, str) and value.startswith("$")):
            registry_spec("overrides", str(value))


def _in_registry(name: str, wanted: object) -> Spec | None:
    with suppress(Missing):
        return registry_spec(name, wanted) if isinstance(wanted, str) else None
    return None


def _is_release(path: str, version: object) -> bool:
    """Whether this is one version of a registry package, in a place below node_modules."""
    specs = [_in_registry(name, version) for name in path.removeprefix(_FOLDER).split(f"/{_FOLDER}")]
    return path.startswith(_FOLDER) and all(spec and spec.exact for spec in specs)


def _below(parent: str, name: str) -> str:
    return f"{parent}/{_FOLDER}{name}".lstrip("/")


def _version(name: str, release: str) -> str:
    """From `package@version`, for the folder `name`."""
    package, _, version = release.rpartition("@")
    return version if package in ("", name) else f"npm:{release}"


def _npm(text: str, wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    def nested(parent: str, record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        for name, child in _section(record, "dependencies"):
            if not child.get("bundled"):
                yield _below(parent, name), child.get("version")
                yield from nested(_below(parent, name), child)

    lock = json.loads(text)
    if "packages" not in lock:
        yield from nested("", lock)
    for path, record in _section(lock, "packages"):
        name = path.rpartition(_FOLDER)[2]
        if not record.get("inBundle"):
            yield path, _version(name, f"{record.get('name', name)}@{record.get('version')}")


def _bun(text: str, wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, record in _section(json.loads(_TRAILING_COMMA.sub("", text)), "packages"):
        names = re.findall(r"(?:@[^/]+/)?[^/]+", key)
        yield "/".join(_FOLDER + name for name in names), _version(names[-1], record[0])


def _yarn(text: str, wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yarn 2 and later differ from Yarn 1 in colons, and in `npm:` before each range."""
    entries = {key.strip(' "'): body for keys, body in _YARN_ENTRY.findall(text) for key in keys.split(",")}

    def look_up(name: str, spec: str) -> tuple[str, Mapping[str, str]] | None:
        body = entries.get(f"{name}@{spec}") or entries.get(f"{name}@npm:{spec}", "")
        if not (version := _YARN_VERSION.search(body)):
            return None
        alias = re.match(r"npm:(@?[^@]+@)", spec)
        needs = dict(_YARN_NEED.findall("".join(_YARN_NEEDS.findall(body))))
        return _version(name, (alias[1] if alias else "") + version[1]), needs

    return _laid_out(wanted, look_up)


def _pnpm(text: str, wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A version may be followed by its peers': `1.0.0(react@18.2.0)`, or `1.0.0_react@18.2.0` before pnpm 8."""
    import yaml

    try:
        *_, lock = yaml.load_all(text, yaml.BaseLoader)  # only strings, lists and mappings
    except yaml.YAMLError as error:
        raise ValueError from error
    records = {key.removeprefix("/"): record for key, record in (lock.get("snapshots") or lock["packages"]).items()}

    def needs(record: Mapping[str, Any]) -> dict[str, str]:
        listed = (item for kind in _KINDS for item in _section(record, kind))
        return {name: spec["version"] if isinstance(spec, dict) else spec for name, spec in listed}

    def look_up(name: str, spec: str) -> tuple[str, Mapping[str, str]]:
        spec = spec.removeprefix("/")
        record = records.get(f"{name}@{spec}") or records.get(f"{name}/{spec}") or records.get(spec) or {}
        return _version(name, re.split(r"[(_]" if spec[0].isdigit() else r"\(", spec)[0]), needs(record)

    return _laid_out(needs(lock.get("importers", {}).get(".", lock)), look_up)


def _laid_out(wanted: Mapping[str, str], look_up: _LookUp) -> Iterator[tuple[str, str]]:
    """Gives each package of a graph a folder: at the top, unless its dependent would find another version first."""
    placed: dict[str, str] = {}
    queue: deque[tuple[tuple[str, ...], Mapping[str, str]]] = deque([(("",), wanted)])
    while queue and len(placed) <= MAX_LOCKED:
        parents, needs = queue.popleft()
        for name, spec in needs.items():
            if not (found := look_up(name, spec)):
                continue
            seen = next((placed[path] for up in reversed(parents) if (path := _below(up, name)) in placed), None)
            if seen != found[0] and len(parents) < 20:  # a cycle through two versions would nest for ever
                above = parents if seen else ("",)
                placed[path := _below(above[-1], name)] = found[0]
                queue.append(((*above, path), found[1]))
    return iter(placed.items())


# The first that a project has is the one that counts.
READERS: dict[str, Callable[[str, Mapping[str, str]], Iterator[tuple[str, str]]]] = {
    "npm-shrinkwrap.json": _npm,
    "package-lock.json": _npm,
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
    "bun.lock": _bun,
}
