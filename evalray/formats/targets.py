"""The one app that `evalray check` is given."""

from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.formats.app_files import (
    check_size,
    is_component,
    is_page,
    page_assets,
    read_component,
    read_page,
    read_project,
)
from evalray.formats.locations import locate
from evalray.formats.messages import at
from evalray.formats.zips import is_zip, read_zip

_TEXTS = (".md", ".txt")


def read_target(target: str) -> Answer:
    path, *others = locate(target)
    if others:
        raise UsageError(f"{target} names {len(others) + 1} apps. For several, use `evalray run responses=...`.")
    if path.is_dir():
        if not (files := read_project(path)):
            raise UsageError(f"{target}: the folder has no files.")
        return Answer(files=files)
    if is_page(path):
        return Answer(files=read_page(path, page_assets(path)))
    if is_zip(path):
        return Answer(files=read_zip(path))
    if is_component(path):
        return Answer(files=read_component(path))
    if path.suffix.lower() in _TEXTS:
        with at(target):
            check_size(path.stat().st_size)
            return Answer(text=path.read_bytes().decode("utf-8-sig", "replace"))
    raise UsageError(
        f"{target}: give a page, a component, a zip file, a model's answer as .md or .txt, or the project's folder."
    )
