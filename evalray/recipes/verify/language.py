"""What a test is written in: the shared actions with names in place of ids, and two ways to state a result."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from evalray.exploring import actions


class ElementQuery(BaseModel):
    """An element as a test names it, before anything runs."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    name: str = ""
    role: str | None = None
    row: str | None = None
    nth: int | None = Field(None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, written: Any) -> Any:
        return written if isinstance(written, dict) else {"name": written}

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.name.strip() or self.role):
            raise ValueError("an element needs a name or a role")
        return self


class Expect(actions.Choice):
    """The page has each text in the list `shows` (in that order, if `in_order`) and none in `lacks`. Case is ignored,
    and what fields hold does not count. With an `element`, only its text, value and states (such as "disabled" or
    "checked") count. A program decides this, so use only texts that you are sure of."""

    do: Literal["expect"] = "expect"
    shows: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    in_order: bool = False
    element: int | None = None

    @field_validator("shows", "lacks", mode="before")
    @classmethod
    def _one_text_is_a_list(cls, texts: object) -> object:
        return texts if isinstance(texts, list | tuple) else [texts]

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (texts := self.shows + self.lacks) or not all(text.replace("|", "").strip() for text in texts):
            raise ValueError("shows or lacks must list texts that are not empty")
        return self


class Look(actions.Choice):
    """Say in words what is `expected` now, for a judge to rule on from the page's text. `picture` adds a screenshot,
    for a canvas, a chart, colours or layout. It has only the viewport: first hover what may lie further down."""

    do: Literal["look"] = "look"
    expected: str = Field(min_length=1)
    picture: bool = False


STEP_KINDS: tuple[type[actions.Choice], ...] = (*actions.ACTIONS, Expect, Look)
RESULT_STEPS = ("expect", "look")
