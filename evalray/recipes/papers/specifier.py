"""The specification of a paper's app: written once, so that every model of a sweep gets the same one."""

import asyncio

from pydantic import Field

from evalray.generating import Calls, Cause, ModelFault
from evalray.judging import Model, Task, blockquote, conversation
from evalray.recipes import HarnessFault, Record, SampleContext, Stage, prompt
from evalray.recipes.papers import excerpts, pdf
from evalray.recipes.papers.specification import Specification
from evalray.recipes.papers.tables import SpecificationRow
from evalray.recipes.papers.tasks import Paper, paper_of, with_paper

_LEAST = 2000  # characters, below which a paper is not shortened
_IN_PROSE = (
    "This is a specification in prose. Put it into the JSON form, adding nothing. "
    "If it has over 10 interaction points, keep the 10 that matter most."
)


class _Reading(Record):
    """How much of the material its reader was given."""

    characters: int | None = None
    characters_read: int | None = None
    pages_seen: int | None = None


class _Written(Record):
    specification: Specification
    reading: _Reading
    calls: Calls = {}


class Specifier(Stage):
    model: str | None = None  # the model that writes specifications; by default the judge
    characters: int = Field(100_000, ge=_LEAST)  # the most text of a paper that it is sent
    pages: int = Field(8, ge=0)  # the most pages that it is sent as pictures

    @property
    def named_models(self) -> tuple[str, ...]:
        return (self.model,) if self.model else ()

    async def __call__(self, task: Task, context: SampleContext) -> Task:
        """The task with its specification, which is also its prompt unless the user gave one in prose."""
        paper, reading = paper_of(task), _Reading()
        source = "given" if paper.specification else "pdf" if paper.pdf_digest else "prose"
        if not (specification := paper.specification):
            models = context.models.apart()
            model = models.named(self.model) if self.model else models.role("judge")

            async def write() -> _Written:
                return (await self._write(task, paper, model)).model_copy(update={"calls": models.calls})

            inputs = (self.identity, model.identity, prompt(__name__, "specify"), paper.pdf_digest or task.prompt)
            try:
                written = await context.cached("specify", inputs, _Written, write, paid=True, agreed=True)
            finally:
                context.models.calls.update(models.calls)
            context.models.calls.update(written.calls)
            specification, reading = written.specification, written.reading
            task = with_paper(task, specification=specification, written_by=model.name, pdf=b"")
        as_json = specification.model_dump_json()
        context.add_row(
            SpecificationRow(
                source=source, written_by=paper_of(task).written_by, specification=as_json, **dict(reading)
            )
        )
        return task if source == "prose" else task.model_copy(update={"prompt": str(specification)})

    async def _write(self, task: Task, paper: Paper, model: Model) -> _Written:
        """A model that cannot see gets no pictures, and one whose context is too short gets half as much."""
        if paper.pdf_digest and not paper.pdf:
            raise HarnessFault(f"the worker was not sent the paper {paper.pdf_path}")
        pages = await asyncio.to_thread(pdf.read_pages, paper.pdf) if paper.pdf else [task.prompt or ""]
        characters, pictures = self.characters, self.pages if paper.pdf else 0
        whole = len("\n\n".join(filter(None, pages)))
        while True:
            text, numbers = excerpts.fit(pages, characters), excerpts.illustrated(pages, pictures)
            images = await asyncio.to_thread(pdf.draw_pages, paper.pdf, numbers) if numbers else ()
            attached = f"Attached are pages {', '.join(str(number + 1) for number in numbers)}." if numbers else ""
            material = f"{'The paper:' if paper.pdf else _IN_PROSE}\n{blockquote(text, 3 * len(text) + 2)}"
            try:
                messages = conversation(prompt(__name__, "specify"), material, attached, images=images)
                specification = await model.ask(messages, Specification, role="specifier", agreed=True)
            except ModelFault as fault:
                if fault.cause in (Cause.NO_IMAGES, Cause.REFUSED) and images:
                    pictures = 0
                elif fault.cause is Cause.TOO_LONG and (images or len(text) > _LEAST):
                    characters, pictures = max(_LEAST, len(text) // 2), len(images) // 2
                else:
                    raise
            else:
                reading = _Reading(characters=whole, characters_read=len(text), pages_seen=len(images))
                return _Written(specification=specification, reading=reading)
