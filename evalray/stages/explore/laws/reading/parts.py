"""One element that a person can see."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evalray.stages.explore.laws.reading.intents import intent_of

TEXT_ROLES = ("textbox", "searchbox", "spinbutton")
FIELD_ROLES = (*TEXT_ROLES, "combobox", "slider", "checkbox", "switch", "radio")
_NO_CONTROLS = ("", "tabpanel", "alert", "status")
_CURRENT = re.compile(r"(^|[-_])(active|selected|current|on)$", re.I)
_MARK = re.compile(
    r"(^|[-_])(active|selected|current|on|done|checked|completed?|open|opened|expanded|flipped|revealed|liked)$", re.I
)
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
_UTILITY = re.compile(r"[:\[/]")


class Part:
    """`role` is an ARIA role, "clickable" for any other element that takes a click, or "" for the rest."""

    def __init__(self, tree: list[Any], parent: "Part | None") -> None:
        self.tag: str = tree[0]
        self.nth: int = tree[1]
        self.facts: dict[str, Any] = tree[2]
        self.parent = parent
        self.role: str = self.facts.get("role", "")
        self.value: str | None = self.facts.get("value")
        self.checked: bool | None = self.facts.get("checked")
        self.expanded: bool | None = self.facts.get("expanded")
        self._content = [child if isinstance(child, str) else Part(child, self) for child in tree[3]]
        self.children = [child for child in self._content if isinstance(child, Part)]

    def __repr__(self) -> str:
        return f"<{self.role or self.tag} {self.name[:40]!r}>"

    @cached_property
    def parts(self) -> list["Part"]:
        """This one and all within it, in the page's order."""
        return [self, *(part for child in self.children for part in child.parts)]

    @cached_property
    def controls(self) -> list["Part"]:
        return [part for part in self.parts if part.is_control]

    def ancestors(self) -> Iterator["Part"]:
        """From this one outwards."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    def holds(self, other: "Part") -> bool:
        return self in other.ancestors()

    @cached_property
    def _flow(self) -> str:
        inner = "".join(child if isinstance(child, str) else child._flow for child in self._content)
        return inner if self.facts.get("inline") else f" {inner} "

    @cached_property
    def text(self) -> str:
        return " ".join(self._flow.split())

    @cached_property
    def own_text(self) -> str:
        """Without that of the elements within."""
        return " ".join(" ".join(child for child in self._content if isinstance(child, str)).split())

    @cached_property
    def pieces(self) -> list["Part"]:
        """The parts within that have text of their own, or hold typed text."""
        return [part for part in self.parts if part.words]

    @cached_property
    def words(self) -> str:
        typed = self.role in TEXT_ROLES and self.type not in ("color", "password")
        return (self.value or "").strip() if typed else self.own_text

    @cached_property
    def content(self) -> str:
        """Its text, and what its fields hold."""
        return " ".join([self.text, *(part.words for part in self.controls if part.role in TEXT_ROLES)]).strip()

    @cached_property
    def name(self) -> str:
        facts = self.facts
        shown = facts.get("placeholder") if self.role in FIELD_ROLES else self.text
        return " ".join(str(facts.get("label") or shown or facts.get("title") or self.text).split())[:80]

    @cached_property
    def classes(self) -> list[str]:
        return str(self.facts.get("class", "")).split()

    @cached_property
    def clues(self) -> str:
        """What the code calls it: its id, classes, icon and handler, as separate words."""
        own = [name for name in self.classes if not _UTILITY.search(name)][:3]
        joined = " ".join([self.facts.get("id", ""), *own, self.facts.get("clues", "")])
        return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", joined).lower()

    @cached_property
    def intent(self) -> str | None:
        """What a button is for, such as "delete" or "next". `intents.py` lists them."""
        pressed = self.role in ("button", "clickable", "link", "menuitem") and len(self.text) <= 40
        return intent_of(self.name, self.clues) if pressed else None

    @property
    def type(self) -> str:
        return str(self.facts.get("type", ""))

    @property
    def is_control(self) -> bool:
        return self.role not in _NO_CONTROLS

    @property
    def is_field(self) -> bool:
        return self.role in FIELD_ROLES

    @property
    def usable(self) -> bool:
        """Whether it is enabled, is under no dialog, and does not lead to another site."""
        leaves = re.match(r"\w+:|//", self.facts.get("href", "").removeprefix("javascript:"))
        return self.is_control and not (self.facts.get("disabled") or self.facts.get("covered") or leaves)

    @cached_property
    def current(self) -> bool:
        """Whether it is marked as the chosen one."""
        marked = any(_CURRENT.search(name) and not _UTILITY.search(name) for name in self.classes)
        return bool(self.facts.get("current", marked))

    @cached_property
    def marked(self) -> bool:
        """Whether it is chosen, ticked, open or done."""
        by_class = any(_MARK.search(name) and not _UTILITY.search(name) for name in self.classes)
        folds = self.role == "button" and self.text in ("−", "▼", "▾")
        return bool(self.checked or self.expanded or self.current or by_class or folds)

    @cached_property
    def state(self) -> tuple[object, ...]:
        """All that shows of it and of the parts within."""
        return tuple((part.words, part.facts.get("class"), part.checked, part.marked) for part in self.parts)

    @cached_property
    def kind(self) -> str:
        """The same for the rows of a list, and for what has the same place in each row."""
        if not self.parent:
            return ""
        name = self.parent.facts.get("id", "")
        look = next((each for each in self.classes if not _MARK.search(each)), "")
        return f"{self.parent.kind}{'' if re.search(r'[0-9:]', name) else '#' + name}/{self.tag}.{look}"

    @cached_property
    def selector(self) -> str:
        """CSS that finds it. It is also its place, by which it is known in a later view."""
        name = self.facts.get("id", "")
        if _PLAIN_NAME.fullmatch(name) and name.isascii() and not re.search(r"\d{4}|^radix", name):
            return f"#{name}"
        return f"{self.parent.selector} > {self.tag}:nth-of-type({self.nth})" if self.parent else "body"
