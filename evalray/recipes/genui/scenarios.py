"""A request that an agent must carry out on a database."""

from pydantic import JsonValue

from evalray.judging import Task
from evalray.recipes import Record


class Call(Record):
    tool: str
    arguments: dict[str, JsonValue] = {}


class DomainSource(Record):
    """Where each worker finds a domain and its data, which are too large to travel with every task."""

    location: str  # a bundled domain's name, or an absolute path
    seed: int
    digest: str  # of all that was found there when the run was planned


class Scenario(Record):
    """The request is the task's prompt. Nothing here is ever shown to a model under test."""

    domain: str
    origin: DomainSource
    goal: str  # all that the user knows and wants
    reference: Call
    withheld: tuple[str, ...]  # the reference's arguments that the request leaves open


class ScenarioTask(Task):
    scenario: Scenario
