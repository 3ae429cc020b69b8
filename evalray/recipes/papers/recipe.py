"""I-WebGenBench: a paper, its specification, an app from that, and the rounds that repair its build."""

from collections.abc import Iterator, Mapping

from pydantic import Field

from evalray.generating import Answer, Generator, Sample, source_files
from evalray.judging import Task
from evalray.recipes import Attempt, Recipe, SampleContext, Unscorable, UsageError, prompt, read_responses, resource
from evalray.recipes.papers.judge import pictured_by_the_sweep
from evalray.recipes.papers.specifier import Specifier
from evalray.recipes.papers.tables import BuildRepairRow, SpecificationRow, VariantRow
from evalray.recipes.papers.tasks import PaperReader, paper_of, with_paper, with_pdf


class AppWriter(Generator):
    system_prompt: str = prompt(__name__, "app", "component")


class PaperRecipe(Recipe):
    tables = (SpecificationRow, BuildRepairRow, VariantRow)
    views_sql = resource(__name__, "views.sql")

    specify: Specifier = Specifier()
    references: str | None = None  # a folder of reference apps to judge beside, named like responses
    reference_screenshots: int = Field(4, ge=1)  # pictures of each

    def tasks(self, location: str, columns: Mapping[str, str], seed: int) -> Iterator[Task]:
        references = _read_references(self.references) if self.references else {}
        unused = set(references)
        for task in PaperReader(location, columns):
            unused.discard(task.id)
            yield with_paper(task, reference=references.get(task.id, {}))
        if references and len(unused) == len(references):
            raise UsageError(f"recipe.references: no app is named after a task in {location}. One is {min(unused)!r}.")

    def complete_task(self, task: Task) -> Task:
        return with_pdf(task)

    async def __call__(self, sample: Sample, context: SampleContext) -> Attempt:
        task = await self._with_reference(await self.specify(sample.task, context), context)
        if sample.answer:  # made elsewhere, so its model cannot be asked to repair it
            return await self.evaluate(task, context, sample.answer)
        return await self.make(sample.model_copy(update={"task": task}), context)

    async def make(self, sample: Sample, context: SampleContext) -> Attempt:
        return await super().__call__(sample, context)

    async def _with_reference(self, task: Task, context: SampleContext) -> Task:
        if not (reference := paper_of(task).reference):
            return task
        try:
            app = await self.build(Answer(files=reference), context)
            exploration = await context.explore(app, task, list(self.explore.values()))
            summary = pictured_by_the_sweep(exploration.trace, context.evidence)
            if exploration.failure or summary.blank_at is not None:
                raise UsageError(exploration.reason or "its page is blank")
        except (Unscorable, UsageError) as fault:  # no fault of the model under test
            raise UsageError(f"recipe.references: the app for {task.id!r} cannot be used: {fault}") from None
        seen = tuple(each.screenshot for each in summary.gallery(self.reference_screenshots))
        return with_paper(task, reference_screenshots=seen)


def _read_references(location: str) -> dict[str, dict[str, bytes]]:
    references = {}
    for each in read_responses(location):
        if each.task_id in references:
            raise UsageError(f"{each.origin}: there is another reference app for {each.task_id!r}. Keep one.")
        try:
            references[each.task_id] = source_files(each.answer)
        except Unscorable as fault:
            raise UsageError(f"{each.origin}: {fault}.") from None
    return references
