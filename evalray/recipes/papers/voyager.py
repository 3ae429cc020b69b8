"""PaperVoyager: several variants of each block, of which the best are merged."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from evalray.exploring import UNCAUGHT_ERROR, FirstLook
from evalray.generating import Answer, Generator, Sample
from evalray.judging import Task, gather_all
from evalray.recipes import Attempt, HarnessFault, Outcome, SampleContext, Unscorable, prompt, well_formed
from evalray.recipes.papers.blocks import Block, merged, split
from evalray.recipes.papers.build_repair import BuildRepair, answer_of, was_built
from evalray.recipes.papers.ranking import Ranker
from evalray.recipes.papers.recipe import PaperRecipe
from evalray.recipes.papers.specification import Specification
from evalray.recipes.papers.sweep import ControlSweep
from evalray.recipes.papers.tables import VariantRow
from evalray.recipes.papers.tasks import paper_of

_WITH_ERRORS = 0.6


class BlockWriter(Generator):
    system_prompt: str = prompt(__name__, "block", "component")


@dataclass
class _Variant:
    attempt: Attempt
    needs_controls: bool
    yes: float | None = None

    def measured(self, name: str) -> int | None:
        value = self.attempt.trace.measurements.get(f"sweep_{name}") if self.attempt.trace else None
        return None if value is None else int(value)

    @property
    def screenshot(self) -> str | None:
        return self.attempt.trace.steps[0].screenshot if self.attempt.trace else None

    @property
    def works(self) -> float:
        controls, responding = self.measured("controls"), self.measured("responding") or 0
        return responding / controls if controls else float(not self.needs_controls)

    @property
    def merit(self) -> float | None:
        if self.yes is None or not self.attempt.trace:
            return None
        threw = self.attempt.trace.found(UNCAUGHT_ERROR)
        return (self.yes + self.works) / 2 * (_WITH_ERRORS if threw else 1)


class VoyagerRecipe(PaperRecipe):
    blocks: int = Field(8, ge=1)  # the most blocks that a model may make
    # One variant of a block is written at each.
    temperatures: tuple[Annotated[float, Field(ge=0, le=2)], ...] = Field((0.2, 0.4, 0.6, 0.8, 1.0), min_length=1)
    trial: ControlSweep = ControlSweep(controls=12)
    rank: Ranker = Ranker()
    repair: BuildRepair | None = None  # for a block of which no variant builds

    async def make(self, sample: Sample, context: SampleContext) -> Attempt:
        task = sample.task
        if not (specification := paper_of(task).specification):
            raise HarnessFault("the task has no specification")
        blocks = await split(specification, context.models.subject, self.blocks)
        best = await gather_all(self._best(task, specification, context, *each) for each in enumerate(blocks, 1))
        named = [(block.name, each) for block, each in zip(blocks, best, strict=True)]
        usable = [each for each in named if each[1].outcome is Outcome.SCORED]
        if not (parts := [(name, each.answer) for name, each in usable if each.answer]):
            return await self._failure(task, context, best)
        return await self.evaluate(task, context, merged(specification.title, parts))

    async def _failure(self, task: Task, context: SampleContext, attempts: list[Attempt]) -> Attempt:
        """No block can be shown, so the sample ends as the one that got furthest."""
        furthest = max(attempts, key=_progress)
        if was_built(furthest) and furthest.answer:
            return await self.evaluate(task, context, merged("", [("", furthest.answer)]))
        return furthest

    async def _best(
        self, task: Task, specification: Specification, context: SampleContext, number: int, block: Block
    ) -> Attempt:
        brief, attempt = block.brief(specification), partial(self._attempt, task, context)
        request = f"{task.prompt}\n\n# Your block\n\n{brief}"
        messages = self.generate.messages(task.model_copy(update={"prompt": request}))

        async def variant(at: int, temperature: float) -> _Variant:
            parameters = {"temperature": temperature}
            call = await context.models.subject.complete(messages, role="generator", parameters=parameters, draw=at)
            return _Variant(await attempt(answer_of(call)), bool(block.interactions))

        variants = await gather_all(variant(*each) for each in enumerate(self.temperatures))
        if self.repair and not any(was_built(each.attempt) for each in variants):
            nearest = max(variants, key=lambda each: _progress(each.attempt))
            nearest.attempt = await self.repair.fix_build(nearest.attempt, attempt, context, number)
        winner = await self._winner(brief, variants, context, number, block)
        return winner.attempt

    async def _winner(
        self, brief: str, variants: list[_Variant], context: SampleContext, number: int, block: Block
    ) -> _Variant:
        shown = [each for each in variants if each.attempt.outcome is Outcome.SCORED]
        method = None
        if shown:
            screenshots = [context.evidence(each.screenshot or "") for each in shown]
            chances, method = await self.rank(brief, screenshots, context.models)
            for each, chance in zip(shown, chances, strict=True):
                each.yes = chance
        # However good it looks, a dead variant is behind every one that works.
        winner = max(variants, key=lambda each: (_progress(each.attempt), each.works > 0, each.merit or 0))
        for at, (each, temperature) in enumerate(zip(variants, self.temperatures, strict=True), 1):
            attempt = each.attempt
            row = VariantRow(
                block=number,
                name=block.name,
                variant=at,
                temperature=temperature,
                built=was_built(attempt),
                reason=attempt.reason,
                controls=each.measured("controls"),
                responding=each.measured("responding"),
                yes=each.yes,
                yes_from=None if each.yes is None else method,
                merit=each.merit,
                chosen=each is winner and bool(shown),
                answer=context.save_file((attempt.answer or Answer()).text.encode()),
                screenshot=each.screenshot,
            )
            context.add_row(row)
        return winner

    async def _attempt(self, task: Task, context: SampleContext, answer: Answer) -> Attempt:
        """A variant is tried in the frame that it would be merged into. `scored` means that it can be ranked."""
        app = trace = None
        try:
            app = await self.build(merged("", [("", answer)]), context)
            exploration = await context.explore(app, task, [FirstLook(), self.trial])
            trace = exploration.trace
            if exploration.failure or not trace.measurements["sweep_content"]:
                raise Unscorable(exploration.failure or Outcome.NO_APP, exploration.reason or "it shows nothing")
        except Unscorable as end:
            return Attempt(outcome=end.outcome, reason=well_formed(end.reason), answer=answer, app=app, trace=trace)
        return Attempt(outcome=Outcome.SCORED, answer=answer, app=app, trace=trace)


def _progress(attempt: Attempt) -> tuple[bool, ...]:
    outcome = attempt.outcome
    return outcome is Outcome.SCORED, was_built(attempt), outcome is Outcome.BUILD_FAILED, outcome is Outcome.NO_APP
