"""The app in a set of files."""

import posixpath
from collections.abc import Mapping

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.record import Record
from evalray.core.samples import App
from evalray.stages.extract.frameworks import refuse_bundler, refuse_frameworks
from evalray.stages.extract.markup import Ending, SearchableText, measure_markup

_CODE = ("js", "jsx", "ts", "tsx", "vue", "svelte", "astro", "py", "php")


class Project(Record):
    """Source files that a browser cannot run as they are."""

    files: dict[str, bytes]
    cut_off: bool
    needs: str  # such as "Angular needs a build"


def project_app(files: Mapping[str, bytes]) -> App:
    """Serve the files as they are, from the folder that holds the entry page."""
    refuse_bundler(_text(data) for path, data in files.items() if posixpath.basename(path) == "package.json")
    code = [(_ending(path), _text(data)) for path, data in files.items() if _ending(path) in _CODE]
    refuse_frameworks(_entry(files)[1], code)
    return as_served(files)


def _entry(files: Mapping[str, bytes]) -> tuple[str | None, str | None]:
    """Its path and its text."""
    entry = min((path for path in files if _ending(path) in ("html", "htm")), key=_entry_order, default=None)
    return entry, None if entry is None else _text(files[entry])


def as_served(files: Mapping[str, bytes]) -> App:
    """Whatever else the files may need."""
    entry, page = _entry(files)
    if entry is None or page is None:
        raise Unscorable(Outcome.NO_APP, "none of the answer's files is a page")
    if not page.strip():
        raise Unscorable(Outcome.NO_APP, f"{entry} is empty")
    root = _root(entry, page)
    return App(
        files={path.removeprefix(root): files[path] for path in sorted(files) if path.startswith(root)},
        entry=entry.removeprefix(root),
        cut_off=measure_markup(SearchableText(page), 0).ending is Ending.CUT_OFF
        and "</html>" not in page[-100:].lower(),
    )


def _root(entry: str, page: str) -> str:
    """The entry's folder, so that "/app.js" is found; but not if the page reaches above it."""
    folder = posixpath.dirname(entry)
    return f"{folder}/" if folder and "../" not in page else ""


def _entry_order(path: str) -> tuple[bool, int, str]:
    return posixpath.basename(path).lower() != "index.html", path.count("/"), path


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
