"""What a model is asked to build."""

from typing import Self

from pydantic import Field, JsonValue, model_validator

from evalray.core.checks import Check, SpecFile
from evalray.core.criteria import ChecklistItem, ProseTest
from evalray.core.record import Record
from evalray.core.wording import asks_for_interaction

_ONLY_LOOKS = ("assert_", "wait", "screenshot", "resize", "scroll", "reload", "eval_js")


class Task(Record):
    """A recipe whose tasks hold more makes a subclass."""

    id: str
    prompt: str | None = None  # a page that came without one has none
    system_prompt: str | None = None
    criteria: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    spec: SpecFile | None = Field(None, exclude_if=lambda spec: spec is None)  # its tests are among `checks`
    prose_tests: tuple[ProseTest, ...] = ()
    checklist: tuple[ChecklistItem, ...] = ()
    has_interaction: bool = True  # unless it is given, the rest of the task decides
    category: str | None = None
    difficulty: str | None = None
    language: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, JsonValue] = Field({}, repr=False)  # its row's other columns, under their own headers

    @model_validator(mode="after")
    def _infer_interaction(self) -> Self:
        if "has_interaction" not in self.model_fields_set and not self._wants_interaction():
            self.__dict__["has_interaction"] = False  # the record is frozen
            self.model_fields_set.add("has_interaction")
        return self

    def _wants_interaction(self) -> bool:
        acts = any(not step.action.startswith(_ONLY_LOOKS) for check in self.checks for step in check.steps)
        words = "\n".join([self.prompt or "", *self.criteria])
        return acts or bool(self.prose_tests or self.checklist) or asks_for_interaction(words)

    def __hash__(self) -> int:
        return hash(self.id)
