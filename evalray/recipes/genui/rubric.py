"""The criteria by which a judge rates a form's quality, and that rating."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter

from evalray.judging import Model, blockquote, conversation
from evalray.recipes import Record, prompt, resource

_TOP = 10
_LIMIT = 60_000  # characters of the coder's input, and of its code


class Criterion(Record):  # the name is in the auditor's schema, and so in the key of its stored calls
    name: str = Field(min_length=1)
    weight: float = Field(1, gt=0, allow_inf_nan=False)
    text: str = Field(min_length=1)


def _read(value: object) -> object:
    if value is None:
        return DEFAULT
    if not isinstance(value, str | Path):
        return value
    try:
        return yaml.safe_load(Path(value).expanduser().read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"{value} cannot be read: {error}") from None


def _distinct(criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
    if not criteria or len({_key(each.name) for each in criteria}) < len(criteria):
        raise ValueError("a rubric needs one criterion or more, each with a name of its own")
    return criteria


def _key(name: str) -> str:
    return name.strip().casefold()


Criteria = Annotated[tuple[Criterion, ...], AfterValidator(_distinct)]
Rubric = Annotated[Criteria, BeforeValidator(_read)]  # as a setting, it can be a file, or null for the default
DEFAULT: Criteria = TypeAdapter(Criteria).validate_python(yaml.safe_load(resource(__name__, "rubric.yaml").strip()))


class Rating(BaseModel):
    criterion: str
    reason: str
    score: float = Field(ge=0, le=_TOP)


class _Ratings(BaseModel):
    ratings: list[Rating]


def as_yaml(rubric: Rubric) -> str:
    return yaml.safe_dump([each.model_dump() for each in rubric], sort_keys=False, allow_unicode=True, width=120)


async def rate(judge: Model, rubric: Rubric, brief: str, source: str, images: tuple[bytes, ...]) -> list[Rating]:
    """One rating for each criterion, in the rubric's order. The judge never learns the goal or the outcome."""
    wanted = [_key(each.name) for each in rubric]

    def check(reply: _Ratings) -> None:
        if sorted(_key(each.criterion) for each in reply.ratings) != sorted(wanted):
            raise ValueError(f"rate each of these criteria once: {', '.join(each.name for each in rubric)}")

    messages = conversation(
        prompt(__name__, "judge"),
        f"What the form's author was given:\n{blockquote(brief, _LIMIT)}",
        f"The form's code:\n{blockquote(source, _LIMIT)}",
        "The criteria:\n" + "\n".join(f"- {each.name}: {each.text}" for each in rubric),
        images=images,
    )
    reply = await judge.ask(messages, _Ratings, role="judge", check=check)
    return sorted(reply.ratings, key=lambda each: wanted.index(_key(each.criterion)))


def quality(rubric: Rubric, ratings: Sequence[Rating]) -> float:
    earned = sum(criterion.weight * rating.score for criterion, rating in zip(rubric, ratings, strict=True))
    return earned / (_TOP * sum(each.weight for each in rubric))
