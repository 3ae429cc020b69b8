"""A run's validated settings."""

import json
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from evalray.assets import AssetSettings
from evalray.browser.settings import BrowserSettings
from evalray.core.outcomes import UsageError
from evalray.core.record import Record, well_formed
from evalray.core.stages import Role
from evalray.core.tasks import Task
from evalray.models import Chat, Endpoint, Gate
from evalray.models.address import with_defaults
from evalray.models.gate import LocalGate
from evalray.models.limits import RateLimiter
from evalray.stages.explore.detectors import known_kinds
from evalray.stages.recipe import Recipe


class ClusterSettings(Record):
    # The head's HOST:PORT, `auto`, or `local` for a Ray of our own. By default RAY_ADDRESS, or else `local`.
    address: str | None = None
    patience: float = Field(180, gt=0)  # seconds that a worker may go without answering
    node_wait: float = Field(600, ge=0)  # seconds that the run waits while it has no node
    # First put the apps' libraries in the store. Set false if every node reaches the registry.
    publish_assets: bool = True


class Config(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    store: str  # a folder or s3://bucket/prefix for the results
    tasks: str | None  # a file, folder or glob of tasks. Optional where the responses carry their prompts
    responses: str | None  # answers made elsewhere. With `tasks`, only answered tasks are planned
    tests: str | None = None  # a folder of Playwright tests, one file for each task
    columns: dict[str, str]  # `columns.prompt=question` reads your column as one of ours
    models: tuple[str, ...]  # the models to generate with
    commands: dict[str, str] = {}  # by name in `models`: a line for `sh` that makes the app, in place of a model
    command_seconds: float = Field(1800, gt=0, allow_inf_nan=False)  # the wall time that a command gets for one task
    samples: int = Field(ge=1)  # answers for each task and model
    agent: str | None  # the model that uses apps, in recipes that have one
    judge: str | None  # the model that grades
    repairer: str | None  # the model that repairs
    # Each model's settings, by its name or `default`. A single setting wins over `endpoints=FILE.yaml`.
    endpoints: dict[str, Endpoint]
    budget: float | None = Field(None, ge=0, allow_inf_nan=False)  # stop calling models once the run has cost this much
    recipe: Recipe  # how each answer is evaluated: `probe` by default. Each recipe's settings are listed under its name
    # `embedded`, a Ray of the run's own, or `existing`, the cluster that this machine belongs to.
    cluster: ClusterSettings = ClusterSettings()
    # Ray actors; by default one for each core. A fixed number is spread over the nodes by their cores.
    workers: int | None = Field(ge=1)
    # Use this many tasks, stratified by category and difficulty. A larger limit keeps a smaller one's tasks.
    limit: int | None = Field(ge=1)
    seed: int  # chooses that subset, and seeds the page
    browser: BrowserSettings  # `virtual`, or `real` for the real clock and 4 browsers a worker
    assets: AssetSettings

    @field_validator("models", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, models: object) -> object:
        return models if isinstance(models, list | tuple) else [] if models is None else [models]

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not self.store:
            raise ValueError("store needs a folder")
        try:
            self.model_dump_json(
                serialize_as_any=True, exclude={"store", "tasks", "responses", "tests"}
            )  # only a path may be any bytes
        except ValueError:
            raise ValueError("a name or a text is not UTF-8") from None
        if not all(name.strip() for name in self.models):
            raise ValueError("models holds an empty name")
        if repeated := [name for name in self.models if self.models.count(name) > 1]:
            raise ValueError(f"models names {repeated[0]} twice; samples=2 asks a model twice")
        if empty := [name for name, line in self.commands.items() if not line.strip()]:
            raise ValueError(f"commands.{empty[0]} is empty")
        if self.commands and not self.models:
            raise ValueError(f"name the commands to run in models=, as in models=[{next(iter(self.commands))}]")
        return self

    def endpoint(self, name: str) -> Endpoint:
        return with_defaults(self.endpoints.get(name, Endpoint()), self.endpoints.get("default", Endpoint()))

    @property
    def role_models(self) -> dict[Role, str]:
        """The roles that the run uses, with their models. Any recipe may use a judge."""
        used: set[Role] = {"judge", *(role for stage in self.recipe.parts() for role in stage.roles)}
        return {role: name for role in sorted(used) if (name := getattr(self, role))}

    def require_roles(self) -> None:
        self.recipe.require_activities()
        needed = dict.fromkeys(role for stage in self.recipe.parts() for role in stage.roles)
        if missing := [f"{role}=NAME" for role in needed if role not in self.role_models]:
            raise UsageError(f"Recipe {self.recipe.name} needs a model for {' and '.join(missing)}.")

    def rubric(self, task: Task) -> str | None:
        return self.recipe.bound_judge.rubric(task, has_model=bool(self.judge))

    @property
    def called(self) -> list[str]:
        """The models that the run will call."""
        return list(
            dict.fromkeys([*(name for name in self.models if name not in self.commands), *self.called_for(None)])
        )

    def called_for(self, answerer: str | None) -> list[str]:
        """Those that one sample can call: the model that is to answer it, if any, and the recipe's."""
        own = (name for stage in self.recipe.parts() for name in stage.named_models)
        asked = [answerer] if answerer and answerer not in self.commands else []
        return list(dict.fromkeys([*asked, *self.role_models.values(), *own]))

    @property
    def named(self) -> list[str]:
        """The models in any role."""
        return list(dict.fromkeys(name for name in (*self.called, self.agent, self.repairer) if name))

    def limits(self, spent: float = 0) -> RateLimiter:
        endpoints = {name: self.endpoint(name) for name in self.called}
        if self.budget is not None and (free := [name for name in endpoints if endpoints[name].cost(0, 0) is None]):
            raise UsageError(
                f"budget= needs each model's prices. Set endpoints.{free[0]}.input_price and "
                f"endpoints.{free[0]}.output_price, per million tokens; 0 for a model that costs nothing."
            )
        return RateLimiter(endpoints, self.budget, spent)

    def chats(self, gate: Gate | None = None) -> dict[str, Chat]:
        """Making them contacts nothing. Without a gate, the limits and the budget are this process's own."""
        gate = gate or LocalGate(self.limits())
        return {name: Chat(name, self.endpoint(name), gate) for name in self.called}

    def storable(self) -> str:
        """As JSON, without the settings in which a credential can end up."""
        settings = self.model_dump(
            serialize_as_any=True, exclude={"commands": True, "endpoints": {"__all__": {"base_url", "api_key_env"}}}
        )
        settings["finding_kinds"] = [kind.model_dump() for kind in known_kinds([self.recipe]).values()]
        return well_formed(json.dumps(settings, ensure_ascii=False, default=str))
