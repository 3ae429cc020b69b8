"""The files of an answer that is a page or a project folder."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.formats.messages import at

SIZE_LIMIT = 64 * 2**20
NOT_SOURCE = ("node_modules", ".git", ".next", ".nuxt", ".svelte-kit", ".angular", "__pycache__", ".venv")
_PAGES = (".html", ".htm")
_CODE = (".css", ".js", ".mjs", ".jsx")
_COMPONENTS = (".jsx", ".tsx", ".vue")
_COMPILED = (".ts", ".cjs", ".svelte", ".astro", ".scss")
# A page is untrusted: naming a file of any other kind does not get it that file.
_ASSETS = (
    *_CODE,
    *(".json", ".geojson", ".csv", ".tsv", ".wasm", ".glsl", ".vert", ".frag", ".gltf", ".glb", ".obj"),
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico"),
    *(".woff", ".woff2", ".ttf", ".otf", ".mp3", ".wav", ".ogg", ".mp4", ".webm"),
)
# Whatever is quoted, in url() or an unquoted attribute: scripts load files too, so tags alone will not do.
_ADDRESS = re.compile(r"""(?:["'`(]|\b(?:src|href)=)([^"'`()<>\n?#=]{1,200}+)""")


def is_page(path: Path) -> bool:
    return path.suffix.lower() in _PAGES


def is_component(path: Path) -> bool:
    return path.suffix.lower() in _COMPONENTS


def read_component(file: Path) -> dict[str, bytes]:
    return _read(file, {f"src/App{file.suffix.lower()}": file})


def read_page(page: Path, assets: set[Path]) -> dict[str, bytes]:
    return _read(page, {"index.html": page} | {_name(asset, page.parent): asset for asset in assets})


def read_project(folder: Path) -> dict[str, bytes]:
    with at(str(folder)):
        paths = {_name(path, folder): path for path in _project_files(folder)}
    return _read(folder, paths)


def page_assets(page: Path) -> set[Path]:
    return {path for path in linked_files(page) if path.suffix.lower() in _ASSETS}


def linked_files(page: Path) -> set[Path]:
    """The files in or under a page's folder that it names, itself or through its styles and scripts."""
    root = page.parent
    found = {page}
    unread = [page]
    while unread:
        source = unread.pop()
        for address in _addresses(source):
            # A script's imports count from the script, and its fetches from the page.
            for base in {root, source.parent}:
                path = Path(os.path.normpath(base / address.lstrip("/")))
                if path not in found and _is_visible_file(path, root):
                    found.add(path)
                    if path.suffix.lower() in _CODE:
                        unread.append(path)
    return found - {page}


def _addresses(source: Path) -> set[str]:
    with at(str(source)), source.open("rb") as file:
        text = as_utf8(file.read(SIZE_LIMIT), source).decode(errors="replace")
    addresses = {unquote(address.strip()) for address in _ADDRESS.findall(text)}
    return {
        f"{address}index.html" if address.endswith("/") else address
        for address in addresses
        if "." in address or address.endswith("/")
    }


def _is_visible_file(path: Path, root: Path) -> bool:
    try:
        hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        return not hidden and _is_file_within(path, root)
    except (OSError, ValueError):  # most of what a page quotes is not a path at all
        return False


def _is_file_within(path: Path, root: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(root.resolve())


def _project_files(root: Path, folder: Path | None = None) -> Iterator[Path]:
    for path in (folder or root).iterdir():
        if path.name in NOT_SOURCE or os.path.exists(path / "pyvenv.cfg"):  # noqa: PTH110 - it never raises
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _project_files(root, path)
        elif _is_file_within(path, root):
            yield path


def _name(path: Path, root: Path) -> str:
    return well_formed(path.relative_to(root).as_posix())


def check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise UsageError(
            f"the app's files hold {size >> 20} MiB, and the limit is {SIZE_LIMIT >> 20}. "
            "Remove build output and whatever else it does not need."
        )


def _read(answer: Path, paths: dict[str, Path]) -> dict[str, bytes]:
    with at(str(answer)):
        check_size(sum(path.stat().st_size for path in paths.values()))
        return {name: as_utf8(paths[name].read_bytes(), paths[name]) for name in sorted(paths)}


def as_utf8(data: bytes, path: Path) -> bytes:
    """Pages are served as UTF-8, so text in another encoding is first decoded as a browser would."""
    if path.suffix.lower() not in (*_PAGES, *_CODE, *_COMPONENTS, *_COMPILED) and not path.name.endswith(
        ("package.json", "config.json")
    ):
        return data
    with suppress(UnicodeDecodeError):
        # Not final: a file that was cut off inside a character is still UTF-8.
        return well_formed(codecs.utf_8_decode(data, "surrogatepass", False)[0]).encode()
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode  # few pages need it, and it is slow to load

    return html_to_unicode(f"text/html; charset={html_body_declared_encoding(data) or 'cp1252'}", data)[1].encode()
