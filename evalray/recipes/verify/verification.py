"""One app's way through its tests: write them, run them, review what a program cannot decide, and run the mended.

A test passes with no further call if all its expectations hold, and the last did not hold before the action that was
to cause it. A failed expectation is always reviewed, since the test may only have guessed the wrong words.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evalray.exploring import Trace
from evalray.generating import App
from evalray.judging import Criterion, Task, gather_all
from evalray.recipes import Outcome, SampleContext, Unscorable, clipped
from evalray.recipes.verify.asking import Asker
from evalray.recipes.verify.language import RESULT_STEPS
from evalray.recipes.verify.records import FinishedRun, WrittenStep, WrittenTest, last_runs
from evalray.recipes.verify.runner import RunTests

_IN_ONE_CALL = 30  # requirements
FAILURES = ("not met", "missing")

Tests = dict[int, Sequence[WrittenStep]]  # by the requirement's number


@dataclass
class Verification:
    """Each ruling is written on the episode of the requirement's last run."""

    criteria: Mapping[int, Criterion]
    app: App
    task: Task
    context: SampleContext
    asker: Asker
    retries: int
    trace: Trace  # grows by each run
    earlier: Mapping[str, FinishedRun]  # on the version of the app that this one repairs
    _runs: Counter[int] = field(default_factory=Counter)

    @property
    def unknown(self) -> list[int]:
        runs = last_runs(self.trace)
        return [number for number, criterion in self.criteria.items() if runs[criterion.id].episode.answer == "unknown"]

    async def verify(self, numbers: Sequence[int], draw: int) -> None:
        """Every draw but the first has new tests."""
        stored = {number: self.earlier.get(self.criteria[number].id) for number in numbers}
        tests: Tests = {number: run.test.steps for number, run in stored.items() if run and not draw}
        unwritten = _batches([number for number in numbers if number not in tests])
        for written in await gather_all(self.asker.write(self._some(batch), draw) for batch in unwritten):
            tests.update(written)
        for retries_left in range(self.retries, -1, -1):
            if tests:
                undecided = self._decide(await self._run(tests))
                tests = await self._review(undecided, may_retry=retries_left > 0, draw=draw)

    def _some(self, numbers: Sequence[int]) -> dict[int, Criterion]:
        return {number: self.criteria[number] for number in numbers}

    async def _run(self, tests: Tests) -> dict[int, FinishedRun]:
        named = {}
        for number in sorted(tests):
            self._runs[number] += 1
            name = self.criteria[number].id
            again = f", try {self._runs[number]}" if self._runs[number] > 1 else ""
            named[f"test {name}{again}"] = WrittenTest(requirement=name, steps=tuple(tests[number]))
        exploration = await self.context.explore(self.app, self.task, [RunTests(tests=named)])
        if exploration.failure:
            raise Unscorable(exploration.failure, f"in a test of its requirements: {exploration.reason}")
        if exploration.trace.degraded and not self.trace.degraded:
            raise Unscorable(Outcome.UNSUPPORTED, "a test led to a script that evalray could not supply")
        self.trace = self.trace.followed_by(exploration.trace)
        runs = last_runs(self.trace)
        return {number: runs[self.criteria[number].id] for number in sorted(tests)}

    def _decide(self, runs: Mapping[int, FinishedRun]) -> dict[int, FinishedRun]:
        """Rules on the runs that need no model, and returns the others."""
        undecided = {}
        for number, run in runs.items():
            before = self.earlier.get(run.test.requirement)
            if run.episode.ended == "passed":
                cited = [at for at, step in enumerate(run.steps) if step.action in RESULT_STEPS]
                self._rule(run, "met", f"Its test passed: {run.steps[cited[-1]].detail}", cited)
            elif before and before.episode.answer and before.evidence == run.evidence:
                cited = [step - before.episode.first_step for step in before.episode.steps]
                self._rule(run, before.episode.answer, before.episode.reason or "", cited)
            else:
                undecided[number] = run
        return undecided

    async def _review(self, runs: Mapping[int, FinishedRun], *, may_retry: bool, draw: int) -> Tests:
        """Returns the mended tests."""
        batches = ({number: runs[number] for number in batch} for batch in _batches(list(runs)))
        calls = (self.asker.review(self.criteria, batch, may_retry=may_retry, draw=draw) for batch in batches)
        mended: Tests = {}
        for review in (review for reviews in await gather_all(calls) for review in reviews):
            run = runs[review.id]
            before = self.earlier.get(run.test.requirement)
            if review.answer == "retry":
                mended[review.id] = review.test or ()
                self._rule(run, None, review.reason, ())
            elif review.answer == "unknown" and before and before.episode.answer in FAILURES:
                reason = f"It was not met before the repair, and nothing shows that it is now. {review.reason}"
                self._rule(run, "not met", reason, review.steps)
            else:
                self._rule(run, review.answer, review.reason, review.steps)
        return mended

    def _rule(self, run: FinishedRun, answer: str | None, reason: str, cited: Sequence[int]) -> None:
        """`cited` counts from the run's `load`."""
        steps = tuple(run.steps[at].step for at in sorted(set(cited)))
        ruled = run.episode.model_copy(update={"answer": answer, "reason": clipped(reason), "steps": steps})
        episodes = tuple(ruled if episode == run.episode else episode for episode in self.trace.episodes)
        self.trace = self.trace.model_copy(update={"episodes": episodes})


def _batches(numbers: Sequence[int]) -> Iterator[Sequence[int]]:
    return (numbers[start : start + _IN_ONE_CALL] for start in range(0, len(numbers), _IN_ONE_CALL))
