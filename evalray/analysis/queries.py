"""The analyses' SQL files."""

from evalray.core.resources import resource


def sql(name: str, **parts: str) -> str:
    """`parts` are queries of ours, which fill the file's `{names}`. Values go in as parameters."""
    return resource(__name__, f"sql/{name}.sql").format(**parts)
