"""Installed sets of Python packages. Only wheels are taken, since pip would run a source package's code."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from evalray.assets import pip_guard
from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.cache import Cache
from evalray.assets.npm import REGISTRY_MISS
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault

PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
_CANARY = "pip"  # an index without it is no copy of the public one, so its 404s prove nothing
_SECONDS = 1800
_MAX_CHANGES = 12
# Their compiled parts only add speed, so a wheel for another Python serves. Old pins of these are common, and a later
# MarkupSafe or SQLAlchemy breaks the packages that were pinned beside them.
_PLAIN_PYTHON_TOO = ("coverage", "markupsafe", "pyyaml", "simplejson", "sqlalchemy", "wrapt")
_OLD_PYTHON = "3.8"  # releases from 2019 to 2024 have wheels for it
# How to reach the index. Any other setting may hold a login, or lead to private packages.
_KEPT = re.compile(r"^(\S+)\.(index-url|cert|proxy|trusted-host)='(.*)'$", re.MULTILINE)
_SECTIONS = ("global", "install", ":env:")  # the weakest first
_LOGIN_IN_ADDRESS = re.compile(r"(?<=//)[^/]*@")
_UNMET = re.compile(r"satisfies the requirement (\S+).*\(from versions: (.*)\)")
_NOT_FETCHED = re.compile(r"Could not fetch URL \S+: (?!404)(.*)")
_VERSIONS = re.compile(r"^Available versions: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Wheels:
    folder: Path  # a site-packages
    key: str  # of every package's version
    changes: tuple[str, ...]  # how they differ from what was asked for


class Pip:
    """Blocking. pip sees requirements that were parsed, in an empty folder, and nothing else of a project."""

    def __init__(self, cache: Cache, *, offline: bool) -> None:
        self._cache = cache
        self._offline = offline

    def install(self, requirements: Sequence[str]) -> Wheels:
        """Raises `NotFound` where plain pip would fail too, and `Unavailable` where it might not."""
        key = f"{' '.join(sorted(requirements))} {sys.implementation.cache_tag} {sysconfig.get_platform()}"
        folder = self._cache.entry("wheels", key, partial(self._fill, requirements))
        versions = sorted(path.name for path in folder.glob("packages/*.dist-info"))
        changes = json.loads((folder / "changes.json").read_text())
        return Wheels(folder / "packages", content_key(PYTHON, versions), tuple(changes))

    def _fill(self, requirements: Sequence[str], folder: Path) -> None:
        wanted, changes = list(map(Requirement, requirements)), list[str]()
        (folder / "packages").mkdir()
        with tempfile.TemporaryDirectory(prefix="evalray-wheels-") as borrowed:
            places = f"--find-links={borrowed}", f"--target={folder / 'packages'}"
            install, may_borrow = ("install", "--only-binary=:all:", "--compile", *places, "--"), set(_PLAIN_PYTHON_TOO)
            while wanted and (done := self._run(*install, *map(str, wanted))).returncode:
                unmet = Requirement(found[1].rstrip(";")) if (found := _UNMET.search(done.stdout)) else None
                if unmet and (name := canonicalize_name(unmet.name)) in may_borrow:
                    may_borrow.remove(name)
                    if self._borrow(unmet, Path(borrowed)):
                        continue
                if len(changes) == _MAX_CHANGES:
                    raise Unavailable(f"more than {_MAX_CHANGES} of its packages have no wheel for {PYTHON}")
                wanted, change = self._next_best(wanted, done.stdout, changed=bool(changes))
                changes.append(change)
        (folder / "changes.json").write_text(json.dumps(changes))

    def _borrow(self, requirement: Requirement, folder: Path) -> bool:
        """Put its wheel for an older Python into the folder, under a name that fits any. False if it has none."""
        options = "--only-binary=:all:", "--no-deps", f"--python-version={_OLD_PYTHON}", f"--dest={folder}"
        done = self._run("download", *options, "--", f"{requirement.name}{requirement.specifier}")
        for wheel in list(folder.glob("*.whl")):
            wheel.rename(folder / "-".join([*wheel.name.split("-")[:2], "py3-none-any.whl"]))
        return not done.returncode

    def _next_best(self, wanted: list[Requirement], said: str, *, changed: bool) -> tuple[list[Requirement], str]:
        """A release with no wheel for this Python gives way to the next that has one. With none, it is left out."""
        if "ResolutionImpossible" in said:
            cause = " ".join(said.partition("The conflict is caused by:")[2].partition("To fix this")[0].split())
            unsure = changed or not cause or "no matching distributions" in said
            raise (Unavailable if unsure else NotFound)(f"pip: the requirements conflict. {cause[:1000]}")
        if pip_guard.REFUSAL in said:
            raise Unavailable("one of its packages needs a package from outside the registry")
        if "requires a different Python" in said:
            raise Unavailable(f"one of its packages needs another Python than {PYTHON}")
        if not (found := _UNMET.search(said)):
            raise HarnessFault(f"pip failed: {said.strip()[-500:]}")
        unmet = Requirement(found[1].rstrip(";"))
        name = canonicalize_name(unmet.name)
        others = [other for other in wanted if canonicalize_name(other.name) != name]
        if len(others) == len(wanted):
            raise Unavailable(f"a dependency needs {unmet}, which has no wheel for {PYTHON}")
        published, with_wheels = self._published(name), [] if found[2] == "none" else found[2].split(", ")
        bound = max((Version(part.version.removesuffix(".*")) for part in unmet.specifier), default=Version("0"))
        # Below the newest release, a missing one may have been withdrawn, or left out by a mirror.
        if published and not any(unmet.specifier.filter(published)) and bound >= Version(published[0]):
            raise NotFound(f"pip: {REGISTRY_MISS} version {unmet.specifier} of {name}")
        if later := next(SpecifierSet(f">{bound}").filter(with_wheels), None):
            extras = f"[{','.join(sorted(unmet.extras))}]" if unmet.extras else ""
            return [*others, Requirement(f"{name}{extras}=={later}")], f"{name} {later} in place of {unmet.specifier}"
        return others, f"no {name}"

    def _published(self, name: str) -> list[str]:
        """Newest first, wheels or not. The listing runs no package's code."""
        listing = self._run("index", "versions", "--ignore-requires-python", "--pre", name)
        if found := _VERSIONS.search(listing.stdout):
            return found[1].split(", ")
        if name == _CANARY:
            raise HarnessFault("the Python package index does not serve public packages. Check `pip config list`.")
        if "none of the wheel's tags" in listing.stderr:  # it has wheels alone, for other systems
            return []
        self._published(_CANARY)
        raise NotFound(f"pip: {REGISTRY_MISS} package {name}")

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """If it fails, `stderr` has its whole log."""
        if self._offline:
            raise HarnessFault(
                "a server's Python packages are not in the asset cache and the run is offline. Run `evalray assets` "
                "with the same overrides where a registry can be reached, and copy the cache here."
            )
        with tempfile.TemporaryDirectory(prefix="evalray-pip-") as folder:
            log = Path(folder, "log")  # only there does pip say that a page of the index failed
            options = ("--no-input", "--retries=2", "--disable-pip-version-check", "--keyring-provider=disabled")
            cached = f"--cache-dir={self._cache.root / 'pip'}"
            done = _pip(*options, cached, f"--log={log}", *arguments, folder=folder, environment=self._anonymous)
            logged = log.read_text(errors="replace") if done.returncode and log.exists() else ""
        if failed := _NOT_FETCHED.search(logged):
            if failed[1].startswith(("401", "403")) and _CANARY not in arguments and self._published(_CANARY):
                raise Unavailable(f"the registry withholds a Python package ({failed[1][:200]})")
            raise HarnessFault(f"the Python package index failed: {failed[1][:300]}")
        done.stderr = logged
        return done

    @cached_property
    def _anonymous(self) -> dict[str, str]:
        """The environment for a pip that reaches the user's main index without a login."""
        listed = _KEPT.findall(_pip("config", "list", folder="/", environment=None).stdout)
        settings = {name: value for section in _SECTIONS for given, name, value in listed if given == section}
        if "index-url" in settings:
            settings["index-url"] = _LOGIN_IN_ADDRESS.sub("", settings["index-url"], count=1)
        kept = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        given = {f"PIP_{name.upper().replace('-', '_')}": value for name, value in settings.items()}
        return kept | given | {"PIP_CONFIG_FILE": os.devnull, "NETRC": os.devnull}


def _pip(*arguments: str, folder: str, environment: dict[str, str] | None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [sys.executable, "-P", pip_guard.__file__, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            umask=0o022,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise HarnessFault(f"pip did not finish: {error}") from error
