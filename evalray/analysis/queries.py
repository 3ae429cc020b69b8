"""The analyses' SQL files, and the views that recipes add for them."""

from evalray.core.resources import resource
from evalray.storage.declarations import built_in
from evalray.storage.reader import Reader


def sql(name: str, **parts: str) -> str:
    """`parts` are queries of ours, which fill the file's `{names}`. Values go in as parameters."""
    return resource(__name__, f"sql/{name}.sql").format(**parts)


def recipes_with_view(reader: Reader, suffix: str) -> list[str]:
    """The PREFIX of each view that a recipe has named PREFIX + `suffix`."""
    views = built_in().views | reader.schema.recorded_views(reader.run_id)
    return [name.removesuffix(suffix) for name in views if name.endswith(suffix)]
