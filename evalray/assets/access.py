"""Which packages the user's npm login may fetch, and how to run npm without that login."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from evalray.core.keys import content_key

# How to reach the registry, and which releases to trust. Any other setting may hold a login or lead to one.
_KEPT = re.compile(
    r"registry|(https-)?proxy|noproxy|ca(\[\]|file)?|strict-ssl|local-address|maxsockets|before|min-release-age.*"
)
_PATTERN = re.compile(r"(@[\w.-]+/)?([\w.-]+|\*)", re.ASCII)
_PREFIX = "npm_config_"
_VARIABLE = re.compile(r"\$\{([^${}?]+)\??\}")
_LOGIN_IN_ADDRESS = re.compile(r"(?<=//)[^/]*@")


def checked_pattern(pattern: str) -> str:
    if not _PATTERN.fullmatch(pattern):
        raise ValueError(f"{pattern!r} is not a package's name, '@scope/*' or '*'")
    return pattern


@dataclass(frozen=True)
class Access:
    private: tuple[str, ...] = ()  # names, `@scope/*` or `*`

    def allows_login(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.private)

    @property
    def everything(self) -> bool:
        return "*" in self.private

    @property
    def label(self) -> str:
        """Part of a cache key, so that what one setting fetched is never found under another."""
        return f"private-{content_key(sorted(set(self.private)))[:16]}" if self.private else "public"


PUBLIC = Access()


def anonymous_environment(npmrc_files: Iterable[Path], folder: Path) -> dict[str, str]:
    """The environment for an npm that reaches the user's default registry without a login. Writes to `folder`.

    `npmrc_files` are the user's, the weakest first. npm's own listing of them hides a proxy that has a password.
    """
    lines = (f"{key}={_without_login(key, value)}\n" for file in npmrc_files for key, value in _kept_lines(file))
    (folder / "npmrc").write_text("".join(lines))
    return dict(_kept_variables(os.environ)) | {
        f"{_PREFIX}userconfig": str(folder / "npmrc"),
        f"{_PREFIX}globalconfig": str(folder / "none"),
    }


def _kept_lines(file: Path) -> Iterator[tuple[str, str]]:
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    for line in text.splitlines():
        key, _, value = map(str.strip, line.partition("="))
        if _KEPT.fullmatch(key):
            yield key, value


def _kept_variables(environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, value in environment.items():
        key = name.lower().removeprefix(_PREFIX).replace("_", "-")
        if not name.lower().startswith(_PREFIX):
            yield name, value
        elif _KEPT.fullmatch(key):
            yield name, _without_login(key, value)


def _without_login(key: str, value: str) -> str:
    if key != "registry":
        return value
    return _LOGIN_IN_ADDRESS.sub("", _VARIABLE.sub(lambda found: os.environ.get(found[1], ""), value), count=1)
