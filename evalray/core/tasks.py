"""What a model is asked to build."""

from pydantic import Field, JsonValue

from evalray.core.checks import Check
from evalray.core.criteria import ChecklistItem, ProseTest
from evalray.core.record import Record


class Task(Record):
    """A recipe whose tasks hold more makes a subclass."""

    id: str
    prompt: str | None = None  # a page that came without one has none
    system_prompt: str | None = None
    criteria: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    prose_tests: tuple[ProseTest, ...] = ()
    checklist: tuple[ChecklistItem, ...] = ()
    has_interaction: bool = True
    category: str | None = None
    difficulty: str | None = None
    language: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, JsonValue] = Field({}, repr=False)  # its row's other columns, under their own headers

    def __hash__(self) -> int:
        return hash(self.id)
