"""Finds a file in a package the way that each host does."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import quote, urlencode

from evalray.assets import tables
from evalray.assets.addresses import Combined, HostedFile, NpmFile
from evalray.assets.asset import CSS, Asset, Missing, NotFound, Unavailable, content_type_of
from evalray.assets.entries import exported_file
from evalray.assets.packages import Package, Packages
from evalray.assets.specs import Spec, version_order

_MAX_OLDER_RELEASES = 4


def npm_file(packages: Packages, wanted: NpmFile) -> Asset:
    package = packages.get(wanted.spec)
    if wanted.path.endswith("/") and any(path.startswith(wanted.path) for path in package.paths):
        raise Unavailable(f"{package}/{wanted.path} is a folder")
    if wanted.host == "unpkg":
        return _as_unpkg(package, wanted)
    if wanted.host == "esm.sh":
        return _as_esm_sh(package, wanted.path)
    if not wanted.path:
        return _default_on_jsdelivr(package)
    if asset := _file_or_its_source(package, wanted.path):
        return asset
    if wanted.spec.exact:
        raise NotFound(f"{package} has no {wanted.path}")
    return _from_older_release(packages, wanted, package)


def combined(packages: Packages, wanted: Combined) -> Asset:
    parts = [npm_file(packages, part) for part in wanted.parts]
    content_type = parts[0].content_type
    body = (b"\n" if content_type == CSS else b"\n;\n").join(part.body for part in parts)
    return Asset(200, content_type, body, "package", ", ".join(part.detail for part in parts), built=True)


def copy(packages: Packages, wanted: HostedFile) -> Asset:
    misses: list[Missing] = []
    for spec, path in wanted.places:
        try:
            package = packages.get(spec)
        except Missing as missing:
            misses.append(missing)
            continue
        if asset := _file_or_its_source(package, path):
            return asset
        misses.append(NotFound(f"{package} has no {path}"))
    certain = wanted.complete and all(isinstance(miss, NotFound) for miss in misses)
    raise (NotFound if certain else Unavailable)("; ".join(dict.fromkeys(map(str, misses))))


def _served(package: Package, path: str) -> Asset:
    return Asset(200, content_type_of(path), package.read(path), "package", f"{package}/{path}")


def _file_or_its_source(package: Package, path: str) -> Asset | None:
    """jsDelivr and cdnjs minify what a package has only in full. The full file behaves the same."""
    if path in package.paths:
        return _served(package, path)
    source = re.sub(r"\.min(\.(?:[cm]?js|css|svg))$", r"\1", path)
    if source not in package.paths:
        return None
    return replace(_served(package, source), detail=f"{package}/{source}, not minified", built=True)


def _as_unpkg(package: Package, wanted: NpmFile) -> Asset:
    path = wanted.path
    file = exported_file(package.manifest, path, wanted.query)
    if file is None or file == path:
        in_any_case = (name for name in sorted(package.paths) if name.lower() == path.lower())
        if found := path if path in package.paths else next(in_any_case, None):
            return _served(package, found)
        file = _with_ending(package, path)
    elif file not in package.paths:
        file = _with_ending(package, file) or file
    if file is None:
        raise NotFound(f"{package} has no {path or 'default file'}")
    return _redirect("unpkg.com", package, file, urlencode(wanted.query))


def _with_ending(package: Package, path: str) -> str | None:
    guesses = (f"{path}.js", f"{path}/index.js".lstrip("/"))
    return next((guess for guess in guesses if guess in package.paths), None)


def _as_esm_sh(package: Package, path: str) -> Asset:
    """A file that is no module, such as a style sheet."""
    if path in package.paths:
        return _served(package, path)
    file = exported_file(package.manifest, path, {"conditions": "browser,module,import,style,default"})
    if file and file in package.paths:
        return _redirect("esm.sh", package, file, "raw")
    if not path or "*" in str(package.manifest.get("exports")):
        raise Unavailable(f"{package} has no {path}, but esm.sh may find it by the package's exports")
    raise NotFound(f"{package} has no {path}")


def _redirect(host: str, package: Package, file: str, query: str) -> Asset:
    """As the host does, since the file's relative imports and url()s start from its real address."""
    location = f"https://{host}/{package}/{quote(file)}?{query}".removesuffix("?")
    return Asset.redirect(location, "package", f"{package}/{file}")


def _default_on_jsdelivr(package: Package) -> Asset:
    """Always minified: the package's own .min file if it has one."""
    file = _default_file(package)
    minified = re.sub(r"(?<!\.min)(\.(?:[cm]?js|css))$", r".min\1", file)
    return _file_or_its_source(package, minified) or _served(package, file)


def _default_file(package: Package) -> str:
    named = map(package.manifest.get, ("jsdelivr", "browser", "main", "style"))
    for path in (*named, "index.js"):
        if isinstance(path, str) and (file := _as_node_would(package, path)):
            return file
    raise Unavailable(f"{package} names no default file that it contains")


def _as_node_would(package: Package, path: str) -> str | None:
    guesses = (posixpath.normpath(path + ending).lstrip("/") for ending in ("", ".js", ".json", "/index.js"))
    return next((guess for guess in guesses if guess in package.paths), None)


def _from_older_release(packages: Packages, wanted: NpmFile, newest: Package) -> Asset:
    """Under a range or tag, jsDelivr goes on serving a file that the newest release dropped."""
    allowed = Spec(newest.name, f"<={newest.version}") if wanted.spec.wanted == "latest" else wanted.spec
    versions = packages.versions(allowed)
    place = f"{newest.name}/{wanted.path}"
    known = [row.last_in for row in tables.hosts().dropped if row.match.fullmatch(place)]
    older = _last_of_each_line(versions)[1:]
    complete = len(older) <= _MAX_OLDER_RELEASES
    for version in [version for version in known if version in versions] + older[:_MAX_OLDER_RELEASES]:
        try:
            if asset := _file_or_its_source(packages.get(Spec(newest.name, version)), wanted.path):
                return asset
        except Missing:
            complete = False
    if complete:
        raise NotFound(f"no release line of {wanted.spec} has {wanted.path}")
    raise Unavailable(f"{newest} has no {wanted.path}, but jsDelivr may serve it from a much older release")


def _last_of_each_line(versions: list[str]) -> list[str]:
    """A line is a major version; or a minor one before 1.0, and where there is only one major."""
    orders = [version_order(version) for version in versions]
    one_major = len({order.major for order in orders}) == 1
    lines: dict[tuple[int, ...], str] = {}
    for version, order in zip(versions, orders, strict=True):
        lines.setdefault((order.major, order.minor) if one_major or order.major == 0 else (order.major,), version)
    return list(lines.values())
