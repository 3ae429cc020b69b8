"""Asks the user's npm client, which knows their registry and proxy. Their login is used only where they allow it."""

import json
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from evalray.assets.access import PUBLIC, Access, anonymous_environment
from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.specs import Spec, version_order
from evalray.core.outcomes import HarnessFault

# A registry without this package is no copy of the public one, so its 404s prove nothing.
CANARY = "lodash"
OUTAGE_SECONDS = 15
_DEADLINE_SECONDS = 180
_MAX_PROCESSES = 3
_OPTIONS = (
    "--json",
    "--ignore-scripts",
    "--no-update-notifier",
    "--logs-max=0",
    "--fetch-timeout=10000",
    "--fetch-retries=1",
    "--fetch-retry-mintimeout=200",
    "--fetch-retry-maxtimeout=200",
)
REGISTRY_MISS = "the registry has no"  # by which a stored result is known to rest on one
# These concern one package. Any other failure concerns the client or the connection.
_REFUSAL = re.compile(r"E\d{3}|ETARGET|ENOVERSIONS|EINTEGRITY|EINVALID\w+|ERESOLVE|EOVERRIDE|EBADPLATFORM|EALLOW\w+")
_FINAL_REFUSAL = re.compile(r"E40[134]|E451|ETARGET|ENOVERSIONS")
_DENIED = ("E401", "E403")
_LOGIN_HINT = "If a package needs your npm login, name it in assets.private_packages"
# An npm that lacks the `allow` settings ignores them, so `trees.py` also reads what was resolved.
_INSTALL_OPTIONS = (
    # Any URL is asked of the registry instead. --allow-remote=none would also refuse Tailwind 4's own tarballs.
    "--replace-registry-host=always",
    *("--allow-git=none", "--allow-file=none", "--allow-directory=none", "--git=false"),
    *("--include=dev", "--include=optional", "--include=peer", "--install-strategy=hoisted", "--global=false"),
    *("--omit-lockfile-registry-resolved=false", "--lockfile-version=3", "--package-lock", "--no-bin-links"),
    *("--no-audit", "--no-fund", "--no-engine-strict", "--no-strict-peer-deps", "--no-force"),
    *("--fetch-timeout=120000", "--fetch-retries=2"),
)
_INSTALL_SECONDS = 1800
_NO_VERSION = re.compile(r"No matching version found for (@?[^@\s]+)@")
_BY_URL = re.compile(r"'@?[^@\s']+@https?:")
_NO_PACKAGE = re.compile(r"'(@?[^@\s']+)@[^']*' (?:is not in|could not be found)")


class _NpmError(Exception):
    def __init__(self, code: str, summary: str) -> None:
        super().__init__(f"{code}: {summary}")
        self.code = code


class Npm:
    """Blocking, and safe to share between threads."""

    def __init__(self, access: Access = PUBLIC, *, offline: bool) -> None:
        self._access = access
        self._offline = offline
        self._slots = threading.Semaphore(_MAX_PROCESSES)
        self._finding_npmrc = threading.Lock()
        self._npmrc_files: list[Path] = []
        self._outage = ""
        self._outage_ends = 0.0

    def versions(self, spec: Spec) -> list[str]:
        """Every version that a range or tag allows, newest first."""
        try:
            found = _as_list(self._ask(spec.name, "view", str(spec), "version"))
            if not found:  # how npm 8 and older say it
                raise _NpmError("E404", "no version matches")
        except _NpmError as refusal:
            self._explain(spec, refusal)
        return sorted(found, key=version_order, reverse=True)

    @contextmanager
    def tarball(self, spec: Spec) -> Iterator[Path]:
        """The published archive, its checksum verified by npm."""
        with _empty_project() as folder:
            try:
                self._run(folder, spec.name, "pack", str(spec))
            except _NpmError as refusal:
                self._explain(spec, refusal)
            archive = next(folder.glob("*.tgz"), None)
            if archive is None:
                raise HarnessFault(f"`npm pack {spec}` wrote no archive. Check `npm config list`.")
            yield archive

    def lock(self, folder: Path, wanted: Mapping[str, str], downloads: Path, *, login: bool) -> bool:
        """Resolve the package.json in `folder` into a package-lock.json. Returns whether peers conflict."""
        resolve = partial(self._install, folder, _listed(wanted), downloads, login, "install", "--package-lock-only")
        try:
            try:
                resolve("--no-legacy-peer-deps")
            except _NpmError as refusal:
                if refusal.code not in ("ERESOLVE", "ETARGET"):  # a peer's range may match no version at all
                    raise
                resolve("--legacy-peer-deps")
                return True
        except _NpmError as refusal:
            self._explain_lock(wanted, refusal)
        return False

    def install(
        self, folder: Path, wanted: Mapping[str, str], downloads: Path, private: Set[Spec], *, peers_conflict: bool
    ) -> None:
        """Unpack the package-lock.json in `folder`.

        npm cannot keep a login for some packages alone. So the `private` ones are downloaded first, and the
        install finds them in `downloads` by their checksums.
        """
        subject, login = _listed(wanted), self._access.everything
        try:
            if private:
                adding = ["cache", "add", *_OPTIONS, f"--cache={downloads}", "--", *sorted(map(str, private))]
                self._call(folder, subject, adding, _INSTALL_SECONDS, login=True)
            # `npm ci` refuses a lock file that npm wrote itself, if the registry lacked an optional package.
            peers = f"--legacy-peer-deps={str(peers_conflict).lower()}"
            self._install(folder, subject, downloads, login, "install", "--no-save", peers)
        except _NpmError as refusal:
            self._require_public_registry(refusal)
            raise HarnessFault(f"the package registry failed on {subject} ({refusal}). {_LOGIN_HINT}.") from None

    def _explain_lock(self, wanted: Mapping[str, str], refusal: _NpmError) -> NoReturn:
        """Only what the project itself names can be its fault."""
        if refusal.code.startswith("EINVALID") or refusal.code == "EOVERRIDE":
            raise NotFound(f"npm error {refusal}")
        if refusal.code.startswith("EALLOW") or (refusal.code == "E404" and _BY_URL.search(str(refusal))):
            raise Unavailable("a dependency needs a package from outside the registry")
        if refusal.code == "EBADPLATFORM":
            raise Unavailable(f"a dependency is for another system ({refusal})")
        if refusal.code in ("E404", *_DENIED):
            self._require_public_registry(refusal)
        if refusal.code in _DENIED:
            raise Unavailable(f"the registry withholds part of {_listed(wanted)} ({refusal.code}). {_LOGIN_HINT}")
        named = _NO_VERSION.search(str(refusal)) or _NO_PACKAGE.search(str(refusal))
        aliased = {spec[4:].rpartition("@")[0]: spec for spec in wanted.values() if spec.startswith("npm:")}
        if named and (spec := wanted.get(named[1]) or aliased.get(named[1])):
            if refusal.code == "ETARGET" and f"@{spec.rpartition('@')[2]}" in str(refusal):
                raise NotFound(f"npm error ETARGET: {REGISTRY_MISS} version {spec} of {named[1]}")
            if refusal.code == "E404":
                raise NotFound(f"npm error E404: {REGISTRY_MISS} package {named[1]}")
        remedy = _LOGIN_HINT if refusal.code == "E404" else "Try again later"
        raise HarnessFault(f"the package registry failed on {_listed(wanted)} ({refusal}). {remedy}.")

    def _explain(self, spec: Spec, refusal: _NpmError) -> NoReturn:
        """Decide whose fault a refusal is. Only the registry's plain "no such thing" blames the app."""
        if refusal.code.startswith("EINVALID"):
            raise NotFound(f"{spec} is not a package name with a version, range or tag")
        if not _FINAL_REFUSAL.fullmatch(refusal.code):
            self._require_public_registry(refusal)
            raise HarnessFault(f"the package registry failed on {spec} ({refusal}). Try again later.")
        try:
            record = self._ask(spec.name, "view", spec.name, "name", "versions", "time")
        except _NpmError as second:
            self._require_public_registry(second)
            if second.code == "E404" and "unpublished" not in str(second).lower():
                raise NotFound(f"{REGISTRY_MISS} package {spec.name}") from None
            if _FINAL_REFUSAL.fullmatch(second.code):
                raise Unavailable(f"the registry withholds {spec.name} ({second.code}). {_LOGIN_HINT}") from None
            raise HarnessFault(f"the package registry failed on {spec} ({second}).") from None
        if refusal.code in _DENIED:
            self._require_public_registry(refusal)
        if not isinstance(record, dict) or _may_have_existed(spec, record):
            raise Unavailable(f"the registry does not serve {spec} ({refusal.code}), which may exist elsewhere")
        raise NotFound(f"{REGISTRY_MISS} version {spec.wanted} of {spec.name}")

    def _require_public_registry(self, cause: _NpmError) -> None:
        """Some mirrors list their packages to anyone, and ask for a login only with the archive."""
        try:
            self._ask(CANARY, "pack" if cause.code in _DENIED else "view", CANARY)
        except _NpmError as refusal:
            problem = f"the package registry does not serve public packages such as {CANARY} ({refusal})"
            if _FINAL_REFUSAL.fullmatch(refusal.code) and not self._access.everything:
                problem += (
                    ". evalray asks without your npm login, so that generated code cannot read private packages. "
                    "Set npm_config_registry to a registry that needs none, or let generated code read all that "
                    "your login can, with 'assets.private_packages=[\"*\"]'"
                )
            self._fail(problem)

    def _ask(self, name: str, *arguments: str) -> Any:
        with _empty_project() as folder:
            return self._run(folder, name, *arguments)

    def _run(self, folder: Path, name: str, command: str, subject: str, *fields: str) -> Any:
        arguments = [command, *_OPTIONS, f"--cache={folder / 'cache'}", "--", subject, *fields]
        return self._call(folder, subject, arguments, _DEADLINE_SECONDS, login=self._access.allows_login(name))

    def _install(self, folder: Path, subject: str, downloads: Path, login: bool, *command: str) -> None:
        arguments = [*command, *_OPTIONS, *_INSTALL_OPTIONS, f"--cache={downloads}"]
        self._call(folder, subject, arguments, _INSTALL_SECONDS, login=login)

    def _npmrc(self, subject: str) -> list[Path]:
        with self._finding_npmrc:
            if not self._npmrc_files:
                with _empty_project() as folder:
                    listing = ["config", "list", *_OPTIONS, f"--cache={folder / 'cache'}"]
                    settings = self._call(folder, subject, listing, _DEADLINE_SECONDS, login=True)
                self._npmrc_files = [Path(settings[name]) for name in ("globalconfig", "userconfig")]
            return self._npmrc_files

    def _call(self, folder: Path, subject: str, arguments: list[str], seconds: float, *, login: bool) -> Any:
        if self._offline:
            raise HarnessFault(
                f"{subject} is not in the asset cache and the run is offline. Run `evalray assets` with the "
                "same overrides where a registry can be reached, and copy the cache here."
            )
        npm = shutil.which("npm")
        if npm is None:
            raise HarnessFault(f"npm is needed to fetch {subject} but is not on PATH. Install Node.js.")
        npmrc_files = [] if login else self._npmrc(subject)
        with self._slots, _empty_project() as settings:
            if time.monotonic() < self._outage_ends:
                raise HarnessFault(self._outage)
            try:
                done = subprocess.run(
                    [npm, *arguments],
                    cwd=folder,
                    env=None if login else anonymous_environment(npmrc_files, settings),
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=seconds,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                self._fail(f"npm could not fetch {subject} ({error})")
            return self._read(done, subject)

    def _read(self, done: subprocess.CompletedProcess[bytes], subject: str) -> Any:
        stderr = done.stderr.decode(errors="replace").strip()[-300:]
        try:
            answer = json.loads(done.stdout or "null")
        except ValueError:
            self._fail(f"npm's answer about {subject} is not JSON ({stderr})")
        if done.returncode == 0:
            return answer
        error = answer.get("error", {}) if isinstance(answer, dict) else {}
        code, summary = str(error.get("code")), str(error.get("summary", stderr))
        if missing := _NO_PACKAGE.search(str(error.get("detail"))):
            summary += f". {missing[0]}"
        if error and "code" not in error:  # npm tripped over this input, which says nothing of the next
            raise HarnessFault(f"npm failed on {subject}: {summary}")
        if not _REFUSAL.fullmatch(code):
            self._fail(f"npm could not reach the package registry for {subject} ({code}: {summary})")
        raise _NpmError(code, summary)

    def _fail(self, problem: str) -> NoReturn:
        """Remember the outage, so that the samples behind this one do not each wait for it."""
        self._outage = f"{problem}. Check `npm ping`, or fill the cache elsewhere with `evalray assets`."
        self._outage_ends = time.monotonic() + OUTAGE_SECONDS
        raise HarnessFault(self._outage)


def _may_have_existed(spec: Spec, record: dict[str, Any]) -> bool:
    """A withdrawn version keeps its date. One that a mirror leaves out shows only as a gap in the numbers."""
    listed = _as_list(record.get("versions"))
    if spec.wanted in listed or spec.wanted in record.get("time", {}):
        return True
    if spec.wanted[0].isalpha():  # a tag, of which some mirrors keep only `latest`
        return True
    wanted = version_order(spec.wanted)
    # 2.4.0 is implied by any later 2.x, 2.4.1 only by a later 2.4.x.
    later = (other for other in map(version_order, listed) if other > wanted and other.major == wanted.major)
    return spec.exact and any(wanted.patch == 0 or other.minor == wanted.minor for other in later)


def _listed(wanted: Mapping[str, str]) -> str:
    names = list(wanted)
    return f"the set of {', '.join(names[:5])}{' and others' if names[5:] else ''}"


def _as_list(value: Any) -> list[str]:
    """npm prints a list of one as its only item."""
    return [value] if isinstance(value, str) else list(value or ())


@contextmanager
def _empty_project() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="evalray-npm-") as name:
        # Without a manifest, npm climbs to the nearest project and obeys its .npmrc.
        Path(name, "package.json").write_text("{}")
        yield Path(name)
