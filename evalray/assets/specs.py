"""The only thing that a page can make us ask npm for: a registry name with a version, range or tag."""

import re
from dataclasses import dataclass

from semver import Version

from evalray.assets.asset import NotFound, Unavailable

_NAME = re.compile(r"(@[A-Za-z0-9][\w.-]*/[\w-]|[A-Za-z0-9])[\w.-]*", re.ASCII)
_WANTED = re.compile(r"[A-Za-z0-9^~<>=*][A-Za-z0-9^~<>=*|.+ -]*")
_EXACT = re.compile(r"\d+\.\d+\.\d+(-[A-Za-z0-9.-]+)?", re.ASCII)
# npm takes these for files on disk, even with no slash in them.
_ARCHIVE = re.compile(r"\.(tgz|tar|tar.gz)$", re.IGNORECASE)
_ALIAS = re.compile(r"npm:(@?[^@]+)(?:@(.+))?")
_ELSEWHERE = re.compile(
    r"(git\+\w+|git|github|gitlab|bitbucket|gist|https?|file|link|portal|patch|workspace|catalog|jsr):|[\w.~-]*/"
)
_MAX_LENGTH = 214


@dataclass(frozen=True)
class Spec:
    name: str
    wanted: str = "latest"

    def __post_init__(self) -> None:
        for text, form in ((self.name, _NAME), (self.wanted, _WANTED)):
            if len(text) > _MAX_LENGTH or not form.fullmatch(text):
                raise NotFound(f"{str(self)!r} is not a package name with a version, range or tag")
            if _ARCHIVE.search(text):
                raise Unavailable(f"npm would take {self} for a local file")

    def __str__(self) -> str:
        return f"{self.name}@{self.wanted}"

    @property
    def exact(self) -> bool:
        return _EXACT.fullmatch(self.wanted) is not None


def registry_spec(name: str, wanted: str) -> Spec:
    """The package that a dependency of a package.json stands for, which is another if it is an alias."""
    wanted = wanted.strip() or "*"
    if _ELSEWHERE.match(wanted):
        raise Unavailable(f"{name[:200]} asks for a package from outside the registry")
    Spec(name)
    alias = _ALIAS.fullmatch(wanted)
    return Spec(alias[1], alias[2] or "*") if alias else Spec(name, wanted)


def split_spec(text: str) -> tuple[Spec, str]:
    """Split `name[@wanted][/path]`, the form that most CDNs share."""
    scope = text[: text.find("/") + 1] if text.startswith("@") else ""
    head, _, path = text.removeprefix(scope).partition("/")
    name, _, wanted = head.partition("@")
    wanted = re.sub(r"^[v=](?=\d)", "", wanted.strip())
    if ".." in path.split("/") or re.search(r"[\\\x00-\x1f]", path):
        raise NotFound(f"{path!r} is not a path inside a package")
    return Spec(scope + name, wanted or "latest"), path


def version_order(version: str) -> Version:
    """A sort key. What is no version comes before everything."""
    return Version.parse(version if Version.is_valid(version) else "0.0.0-0")
