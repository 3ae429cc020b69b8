"""The specification of an app that explains a paper."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from evalray.recipes import Record

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_MAX_SPECIFICATION = 20_000


class Module(Record):
    name: Words
    content: Words


class Interaction(Record):
    module: Words
    control: Words
    effect: Words

    def __str__(self) -> str:
        return f"In {self.module}. Control: {self.control.rstrip('.')}. Expected effect: {self.effect}"


class Specification(Record):
    title: Words
    summary: str = ""
    mechanisms: tuple[Words, ...] = Field(min_length=1)
    state: tuple[Words, ...] = Field(min_length=1)
    modules: tuple[Module, ...] = Field(min_length=1, max_length=10)
    interactions: tuple[Interaction, ...] = Field(min_length=3, max_length=10)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        names = [each.name.casefold() for each in self.modules]
        if len(set(names)) < len(names):
            raise ValueError("two modules have the same name")
        for each in self.interactions:
            if each.module.casefold() not in names:
                raise ValueError(f"an interaction is in the module {each.module!r}, which is not among the modules")
        if len(str(self)) > _MAX_SPECIFICATION:
            raise ValueError(f"the specification is longer than {_MAX_SPECIFICATION} characters")
        return self

    def __str__(self) -> str:
        """As the model under test reads it."""
        sections = {
            "Mechanisms": [f"- {each}" for each in self.mechanisms],
            "State": [f"- {each}" for each in self.state],
            "Modules": [f"- {each.name}: {each.content}" for each in self.modules],
            "Interaction points": [f"{number}. {each}" for number, each in enumerate(self.interactions, 1)],
        }
        listed = ("\n".join([f"## {name}", *lines]) for name, lines in sections.items())
        return "\n\n".join(filter(None, [f"# {self.title}", self.summary, *listed]))
