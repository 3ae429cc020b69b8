"""A run's validated settings."""

from typing import Self

from pydantic import ConfigDict, Field, JsonValue, SerializeAsAny, field_validator, model_validator

from evalray.browser.assets import AssetSettings
from evalray.browser.settings import BrowserSettings
from evalray.core.record import Record
from evalray.models import Chat, Endpoint
from evalray.stages.explore import Activity
from evalray.stages.generate import Generator
from evalray.stages.judge import Judge


class Recipe(Record):
    name: str
    generate: SerializeAsAny[Generator]
    explore: dict[str, SerializeAsAny[Activity]]  # in order; the names are for overrides
    judge: SerializeAsAny[Judge]


class Config(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    store: str
    tasks: str | None
    responses: str | None
    columns: dict[str, str]
    models: tuple[str, ...]
    samples: int = Field(ge=1)
    agent: str | None
    judge: str | None
    repairer: str | None
    endpoints: dict[str, Endpoint]
    recipe: Recipe
    workers: int | None = Field(ge=1)
    limit: int | None = Field(ge=1)
    seed: int
    browser: BrowserSettings
    assets: AssetSettings

    @field_validator("models", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, models: object) -> object:
        return models if isinstance(models, list | tuple) else [] if models is None else [models]

    @model_validator(mode="after")
    def _distinct_models(self) -> Self:
        if repeated := [name for name in self.models if self.models.count(name) > 1]:
            raise ValueError(f"models names {repeated[0]} twice; samples=2 asks a model twice")
        return self

    def endpoint(self, name: str) -> Endpoint:
        shared, own = (self.endpoints.get(key, Endpoint()) for key in ("default", name))
        merged = shared.model_dump(exclude_unset=True) | own.model_dump(exclude_unset=True)
        return Endpoint.model_validate(merged | {"parameters": shared.parameters | own.parameters})

    def chats(self, shares: int = 1) -> dict[str, Chat]:
        """A client for each model that the run will call. Making them contacts nothing."""
        names = [*self.models, *([self.judge] if self.judge else [])]
        return {name: Chat(name, self.endpoint(name), shares=shares) for name in names}

    def storable(self) -> dict[str, JsonValue]:
        """Without the addresses, which can hold credentials."""
        return self.model_dump(mode="json", exclude={"endpoints": {"__all__": {"base_url"}}})
