"""WebUIProof's tests: an agent carries out each prose test from a fresh page, and answers with evidence."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, StrictInt, field_validator

from evalray.exploring import Activity, Agent, AgentRun, Episode, Finish, Mission, Tab, Trace, blank_page, quoted
from evalray.judging import Models, ProseTest, Task
from evalray.recipes import Role, clipped, prompt
from evalray.recipes.webuiproof.saving import saved_check


class _Answer(Finish):
    """End the test. `reason` says what you saw, and `steps` lists the numbers of the steps that show it. The answer
    is YES if the expected result holds in full, PARTIAL if some of it does, and NO if none does."""

    reason: str = Field(min_length=1, json_schema_extra={"maxLength": 600})
    steps: list[StrictInt] = Field(min_length=1, json_schema_extra={"maxItems": 16})
    answer: Literal["YES", "PARTIAL", "NO"]

    @field_validator("answer", mode="before")
    @classmethod
    def _in_any_case(cls, answer: object) -> object:
        return answer.strip().upper() if isinstance(answer, str) else answer

    def report(self, steps: Sequence[int]) -> dict[str, object]:
        if not all(0 <= step < len(steps) for step in self.steps):
            raise ValueError(f"steps must be among those that happened, which are 0 to {len(steps) - 1}")
        return {"answer": self.answer, "reason": self.reason, "steps": sorted({steps[step] for step in self.steps})}


def described(test: ProseTest, room: int) -> str:
    """Each part is quoted, and has a quarter of `room` at most."""
    parts = {
        "The test": ". ".join(filter(None, [test.name, test.objective])),
        "Preconditions": test.preconditions,
        "Procedure": " ".join(f"({number}) {step}" for number, step in enumerate(test.procedure, 1)),
        "Expected result": test.expected,
    }
    return "\n".join(f"{title}: {quoted(clipped(text, room // 4))}" for title, text in parts.items() if text)


class ProseTests(Activity):
    agent: Agent = Agent(steps=15, screenshots="always")
    save_checks: bool = True  # save passing episodes as scripted checks. Each costs two more loads

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("agent",)

    def reads(self, task: Task) -> object:
        return task.prose_tests

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        episodes: list[Episode] = []
        for test in task.prose_tests:
            if blank := await blank_page(tab, test.id):
                return Trace(episodes=tuple(episodes), findings=(blank,))
            brief = described(test, self.agent.context // 2)
            mission = Mission(test.id, prompt(__name__, "tester"), brief, _Answer, must_finish=True)
            run = AgentRun(self.agent, tab, models.role("agent"), mission)
            episode = await run.run()
            if self.save_checks and episode.answer == "YES":
                episode = episode.model_copy(update={"saved_check": await saved_check(tab, test, run)})
            episodes.append(episode)
        return Trace(episodes=tuple(episodes))
