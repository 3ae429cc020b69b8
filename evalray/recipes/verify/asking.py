"""The two requests to the judge: write the tests, and review those that a program could not decide."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Template
from typing import Annotated, Any, Literal

from PIL import Image
from pydantic import AfterValidator, BaseModel, Field, JsonValue, StrictInt, WithJsonSchema

from evalray.exploring import manual, quoted
from evalray.judging import Criterion, Evidence, Model, Reason, Task, blockquote, conversation
from evalray.recipes import Record, clipped, prompt, well_formed_json
from evalray.recipes.verify.app_map import AppMap
from evalray.recipes.verify.language import RESULT_STEPS, STEP_KINDS
from evalray.recipes.verify.records import FinishedRun
from evalray.recipes.verify.reports import reports

_MOST_STEPS = 40
_LONGEST_REQUEST = 8000
_LONGEST_REQUIREMENT = 1500
_PICTURE_SIZE = (768, 768)


def _states_a_result(steps: list[dict[str, JsonValue]]) -> Any:
    """Whatever else is wrong with a step shows when it is run, and costs no new reply for all the other tests."""
    if not all(isinstance(name := step.get("do"), str) and name.isidentifier() for step in steps):
        raise ValueError('each step needs "do"')
    if not any(step["do"] in RESULT_STEPS for step in steps):
        raise ValueError("a test needs an expect or a look")
    return well_formed_json(steps)


_STEP = {"type": "object", "properties": {"do": {"type": "string"}}, "required": ["do"], "additionalProperties": True}
_Steps = Annotated[
    list[Annotated[dict[str, JsonValue], WithJsonSchema(_STEP)]],
    Field(max_length=_MOST_STEPS),
    AfterValidator(_states_a_result),
]


class _Written(BaseModel):
    id: int
    steps: _Steps


class _Suite(BaseModel):
    tests: list[_Written]


class Review(BaseModel):
    id: int
    reason: Reason
    answer: Literal["met", "not met", "missing", "unknown", "retry"]
    steps: list[StrictInt] = []
    test: _Steps | None = None


class _Reviews(BaseModel):
    rulings: list[Review]


class RequestLimits(Record):
    """In characters, but for the screenshots of one request."""

    map: int = Field(14_000, ge=1000)  # characters of the app's map. Texts are shortened to fit
    reports: int = Field(22_000, ge=1000)  # characters of the tests' steps in one review
    screenshots: int = Field(4, ge=0)  # in one request. Set 0 for a text-only model


@dataclass(frozen=True)
class Asker:
    """The judge knows the requirements by number, since a task's own ids may be any text."""

    model: Model
    task: Task
    app_map: AppMap
    evidence: Evidence
    limits: RequestLimits

    async def write(self, criteria: Mapping[int, Criterion], draw: int) -> dict[int, list[dict[str, JsonValue]]]:
        pictures = [self.app_map.picture] if self.app_map.picture and self.limits.screenshots else []
        messages = conversation(
            _instructions("write", "steps"),
            self._request,
            f"The map of the app:\n{self.app_map.text(self.limits.map)}",
            "The screenshot is of the first page." * len(pictures),
            "\n".join(["The requirements:", *(_requirement(*numbered) for numbered in criteria.items())]),
            images=tuple(map(self.evidence, pictures)),
        )
        suite = await self.model.ask(
            messages, _Suite, role="tester", check=lambda suite: _require_each(suite.tests, criteria), draw=draw
        )
        return {test.id: test.steps for test in suite.tests}

    async def review(
        self, criteria: Mapping[int, Criterion], runs: Mapping[int, FinishedRun], *, may_retry: bool, draw: int
    ) -> list[Review]:
        def check(reply: _Reviews) -> None:
            _require_each(reply.rulings, runs)
            for review in reply.rulings:
                _require_founded(review, runs[review.id], may_retry)

        told = reports(runs, self.evidence, self.limits.reports)
        pictures = _pictures(runs, self.limits.screenshots)
        messages = conversation(
            _instructions("review", *(("retry", "steps") if may_retry else ())),
            self._request,
            f"The controls that a program found in the app:\n{self.app_map.controls(self.limits.map // 4)}",
            *(f"Requirement {_requirement(number, criteria[number])}\n{report}" for number, report in told.items()),
            f"The screenshots are of the pages {', '.join(pictures)}." if pictures else "There are no screenshots.",
            images=tuple(_smaller(self.evidence(digest)) for digest in pictures.values()),
        )
        return (await self.model.ask(messages, _Reviews, role="judge", check=check, draw=draw)).rulings

    @property
    def _request(self) -> str:
        asked = self.task.prompt and blockquote(self.task.prompt, _LONGEST_REQUEST)
        return f"The request that the app was built for:\n{asked}" if asked else ""


def _instructions(*names: str) -> str:
    return Template(prompt(__name__, *names, "pages")).substitute(actions=manual(STEP_KINDS))


def _requirement(number: int, criterion: Criterion) -> str:
    return f"{number}. {quoted(clipped(criterion.text, _LONGEST_REQUIREMENT))}"


def _require_each(given: Sequence[_Written | Review], wanted: Mapping[int, object]) -> None:
    if sorted(item.id for item in given) != sorted(wanted):
        raise ValueError(f"give exactly one for each of the requirements {list(wanted)}")


def _require_founded(review: Review, run: FinishedRun, may_retry: bool) -> None:
    last, ended = len(run.test.performed), run.episode.ended
    # An app that takes bad input closes its form, and so the test's next step is often blocked.
    saw_a_result = any(step in run.results_in_doubt for step in review.steps)
    if review.answer == "retry":
        if not (may_retry and review.test):
            raise ValueError(f"{review.id}: " + ("retry needs a test" if may_retry else "no test can be run again"))
    elif not review.steps or not all(1 <= step <= last for step in review.steps):
        raise ValueError(f"{review.id}: steps must cite some of its steps, which are 1 to {last}")
    elif ended == "malformed" and review.answer != "unknown" and not saw_a_result:
        raise ValueError(f"{review.id}: a test that is not well written shows nothing about the app")
    elif ended == "blocked" and review.answer == "not met" and not saw_a_result:
        raise ValueError(
            f"{review.id}: a test that could not be carried out is not the app's failure. "
            "Cite a look or a failed expect before that, or answer missing if the app has no working way to do this"
        )


def _pictures(runs: Mapping[int, FinishedRun], most: int) -> dict[str, str]:
    """The digests of the first screenshots that the tests ask for, by the label of their page."""
    wanted = [
        (f"{number}.{at}", screenshot)
        for number, run in runs.items()
        for at, performed in enumerate(run.test.performed, 1)
        if performed.do == "look" and performed.given.get("picture") and (screenshot := run.steps[at].screenshot)
    ]
    return dict(wanted[:most])


def _smaller(jpeg: bytes) -> bytes:
    """Servers charge by the area, and this is a third of it."""
    picture = Image.open(io.BytesIO(jpeg))
    picture.thumbnail(_PICTURE_SIZE)
    picture.save(smaller := io.BytesIO(), "JPEG", quality=85)
    return smaller.getvalue()
