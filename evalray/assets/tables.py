"""What we know about other people's hosts, read from the files in data/."""

import re
import tomllib
from functools import cache
from pathlib import Path

from evalray.core.record import Record

DATA = Path(__file__).parent / "data"


class HostRoute(Record):
    match: re.Pattern[str]
    files: tuple[str, ...] = ()
    complete: bool = False
    gone: str | None = None


class DroppedFile(Record):
    match: re.Pattern[str]
    last_in: str


class LateLoad(Record):
    match: re.Pattern[str]
    url: str


class Hosts(Record):
    cdns: frozenset[str]
    same_as: dict[str, str]
    cdnjs_mirrors: tuple[str, ...]
    route: tuple[HostRoute, ...]
    dropped: tuple[DroppedFile, ...]
    late_load: tuple[LateLoad, ...]


class Library(Record):
    package: str
    folders: tuple[str, ...] = ("dist",)
    since: str | None = None


class Cdnjs(Record):
    absent: frozenset[str]
    usual_folders: tuple[str, ...]
    libraries: dict[str, Library]


class Tailwind(Record):
    version: str
    dependencies: dict[str, str]
    plugins: dict[str, dict[str, str]]


@cache
def hosts() -> Hosts:
    return Hosts.model_validate(_read("hosts.toml"))


@cache
def cdnjs() -> Cdnjs:
    return Cdnjs.model_validate(_read("cdnjs.toml"))


@cache
def tailwind() -> Tailwind:
    return Tailwind.model_validate(_read("tailwind.toml"))


def _read(name: str) -> object:
    return tomllib.loads((DATA / name).read_text("utf-8"))
