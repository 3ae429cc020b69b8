"""What a law is, and what it says when an app breaks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import ClassVar

from evalray.core.reproductions import Expectation
from evalray.core.stages import Stage
from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView
from evalray.stages.explore.laws.user import PageUser


@dataclass(frozen=True)
class Violation:
    """`before` and `after` are pictured in the report, and the steps are those that led to `after`."""

    before: PageView
    after: PageView
    expected: str
    happened: str
    expectation: Expectation
    # A part of `before`. If it also changes when the page is left alone, the app is not accused.
    witness: Part | None = None


class Law(Stage):
    """Something that holds for any app of a certain shape. It has `subjects` and `check`, or `watch`, or all three."""

    rank: ClassVar[int] = 50  # on one screen, laws that build things up go before those that take them away

    def subjects(self, view: PageView) -> Iterable[Part]:
        """The controls on which the law can be tried now. Of those that are alike, the first is."""
        return ()

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        """Try it. `subject` is a part of `user.view`."""
        return None

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        """Judge a step that any law has taken."""
        return None


@cache
def built_in_laws() -> dict[str, Law]:
    """They use the public interface, as a user's do, so they lie above this package and are found by name."""
    package = import_module("evalray.laws")
    modules = {name: import_module(f"{package.__name__}.{name}") for _, name, _ in iter_modules(package.__path__)}
    defined = {law.__module__: law for law in Law.__subclasses__()}
    return {name: defined[module.__name__]() for name, module in modules.items()}


def all_like(part: Part) -> str:
    """A selector for the part and its like beside it."""
    look = part.kind.rpartition(".")[2]
    own = f"{part.tag}.{look}" if look.replace("-", "_").isidentifier() and look in part.classes else part.tag
    return f"{part.parent.selector} > {own}" if part.parent else own


def quote(text: str) -> str:
    return f'"{text if len(text) <= 60 else text[:59] + "…"}"'
