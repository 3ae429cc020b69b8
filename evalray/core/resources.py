"""Files that lie beside the code: prompts, scripts, SQL and tables."""

from functools import cache
from importlib import import_module
from pathlib import Path


@cache
def resource(module: str, path: str) -> str:
    """The text at a path from the module's folder. Give your own `__name__`."""
    return (Path(import_module(module).__file__ or "").parent / path).read_text("utf-8")


def prompt(module: str, *names: str) -> str:
    """The module's `prompts/NAME.md`, one after another."""
    return "\n\n".join(resource(module, f"prompts/{name}.md").strip() for name in names)
