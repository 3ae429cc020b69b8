"""Which samples a run is made of. The inputs are read twice: all of them to validate, then as work is needed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.core.samples import Sample
from evalray.core.tasks import Task
from evalray.formats import Response
from evalray.formats.request_ids import stand_in_id
from evalray.formats.responses import ResponseFiles
from evalray.pipeline.config import Config
from evalray.pipeline.specs import with_specs
from evalray.pipeline.task_index import TaskIndex

SampleId = tuple[str, str, int]  # model, task and index
QueueName = str | None  # the model that is yet to answer its samples; None for those that came with an answer


def id_of(sample: Sample) -> SampleId:
    return sample.model, sample.task.id, sample.index


def queue_of(sample: Sample) -> QueueName:
    return None if sample.answer else sample.model


class _Label(NamedTuple):
    id: str
    category: str | None
    difficulty: str | None


def stratified(tasks: Iterable[Task], limit: int, seed: int) -> set[str]:
    """Each category gets its share, spread over its difficulties. A larger limit keeps a smaller one's tasks."""

    def spread(group: Collection[_Label], levels: tuple[str, ...]) -> list[_Label]:
        if not levels:
            return sorted(group, key=lambda task: content_key(seed, task.id))
        strata: dict[object, list[_Label]] = defaultdict(list)
        for task in group:
            strata[getattr(task, levels[0])].append(task)
        places = [
            ((rank + 0.5) / len(members), content_key(seed, name), task)
            for name, members in strata.items()
            for rank, task in enumerate(spread(members, levels[1:]))
        ]
        return [place[2] for place in sorted(places, key=lambda place: place[:2])]

    labels = [_Label(task.id, task.category, task.difficulty) for task in tasks]
    return {task.id for task in spread(labels, ("category", "difficulty"))[:limit]}


class Plan:
    """Samples that are at hand."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._samples = samples
        self.notes: list[str] = []
        self.tasks: Mapping[str, Task] = {sample.task.id: sample.task for sample in samples}
        self.ids = [id_of(sample) for sample in samples]

    @property
    def identity(self) -> str:
        return content_key(sorted(content_key(sample) for sample in self._samples))

    def queues(self, done: Collection[SampleId] = ()) -> Mapping[QueueName, Iterable[Sample]]:
        """The samples that are left, in streams that can be drawn on at different speeds. None is empty."""
        queues: dict[QueueName, list[Sample]] = defaultdict(list)
        for sample in self._samples:
            if id_of(sample) not in done:
                queues[queue_of(sample)].append(sample)
        return queues

    def samples(self, done: Collection[SampleId] = ()) -> Iterator[Sample]:
        return chain.from_iterable(self.queues(done).values())


class FilePlan(Plan):
    """The samples that a configuration names. All the input is read, and so validated, when it is made."""

    tasks: TaskIndex

    def __init__(self, config: Config) -> None:
        if not config.responses and not (config.tasks and config.models):
            raise UsageError(
                "Nothing to evaluate. Give responses=FILE for answers made elsewhere, "
                "or tasks=FILE and models=[NAME] to generate them."
            )
        self._config = config
        self.notes = []
        self.tasks = TaskIndex()
        for task in config.recipe.tasks(config.tasks, config.columns, config.seed) if config.tasks else ():
            self.tasks.add(task)
        self._answers: dict[SampleId, str] = {}  # the key of each given answer
        self._stand_ins: dict[str, list[str]] = {}
        self.layouts: dict[Path, str] = {}  # how each table of responses was read
        self.failed: set[SampleId] = set()  # given with a server's error in place of an answer
        if config.responses:
            self._read_answers()
        if config.samples > 1 and not config.models:
            self.notes.append(f"samples={config.samples} has no effect without models=.")
        if config.limit:
            chosen = stratified(self.tasks.values(), config.limit, config.seed)
            self.tasks.keep(chosen)
            self._answers = {sample: key for sample, key in self._answers.items() if sample[1] in chosen}
        if config.tests:
            for task in with_specs(config, self.tasks, self.notes):
                self.tasks.add(task)
        if config.models and (bare := [task.id for task in self.tasks.values() if not task.prompt]):
            raise UsageError(f"Task {bare[0]!r} has no prompt to generate from. Give tasks= a file with prompts.")
        self._generated = [
            (model, name, index) for name in self.tasks for index in range(config.samples) for model in config.models
        ]
        self.ids = [*self._answers, *self._generated]

    @property
    def identity(self) -> str:
        return content_key(self.tasks.content_keys(), sorted(self._answers.items()), sorted(self._generated))

    def _responses(self, *, with_tasks: bool = True) -> ResponseFiles:
        return ResponseFiles(self._config.responses or "", self._config.columns, with_tasks=with_tasks)

    def _matched(self, response: Response) -> Response:
        """A response that came without its task's id names the task by a digest of the prompt, or of that id."""
        if not self._stand_ins or (names := self._stand_ins.get(response.task_id)) is None:
            return response
        if len(names) > 1:
            raise UsageError(
                f"{response.origin}: it has no id, and the tasks {names[0]!r} and {names[1]!r} both have its prompt. "
                "Add an 'id' column."
            )
        return response.model_copy(update={"task_id": names[0]})

    def _list_stand_ins(self) -> None:
        for task in self.tasks.values():
            for text in {task.id, task.prompt or task.id}:
                self._stand_ins.setdefault(stand_in_id(text), []).append(task.id)

    def _read_answers(self) -> None:
        config, files = self._config, self._responses()
        self.layouts = files.layouts
        if files.skipped:
            self.notes.append(f"Files without answers are skipped ({len(files.skipped)}), such as {files.skipped[0]}.")
        strays: list[Response] = []
        stray_count = 0
        for response in files:
            if config.tasks and not self._stand_ins and response.task_id.startswith("#"):
                self._list_stand_ins()
            response = self._matched(response)
            if response.model in config.models:
                raise UsageError(f"{response.origin}: {response.model!r} is also in models=. Rename one of the two.")
            if not config.tasks:
                self._adopt_task(response)
            if response.task_id in self.tasks:
                self._add_answer(response)
            else:
                strays, stray_count = strays or [response], stray_count + 1
        if strays:
            example = f"{strays[0].task_id!r} at {strays[0].origin}"
            if not self._answers:
                raise UsageError(f"No response has the id of a task in {config.tasks}. The first is {example}.")
            self.notes.append(f"{stray_count} responses match no task and are left out, such as {example}.")
        answered = {name for _, name, _ in self._answers}
        if not config.models and len(answered) < len(self.tasks):
            self.notes.append(
                f"{len(self.tasks) - len(answered)} of {len(self.tasks)} tasks are unanswered, and left out."
            )
            self.tasks.keep(answered)

    def _add_answer(self, response: Response) -> None:
        if response.key in self._answers:  # one names the task by its id, and one by its prompt
            if response.answer.error:
                return
            raise UsageError(f"{response.origin}: {response.model!r} answers {response.task_id!r} twice. Remove one.")
        self._answers[response.key] = content_key(response.answer)
        if response.answer.error:
            self.failed.add(response.key)

    def _adopt_task(self, response: Response) -> None:
        known = self.tasks.get(response.task_id)
        if known is None or (known.prompt is None and not known.checks and response.task):
            self.tasks.add(response.task or Task(id=response.task_id))
        elif response.task and (response.task.prompt, response.task.checks) != (known.prompt, known.checks):
            raise UsageError(
                f"{response.origin}: task {response.task_id!r} has another prompt or other checks in an earlier row. "
                "Give the two different ids, or name the right tasks with tasks=."
            )
        elif response.task:
            self.tasks.merge_metadata(response.task_id, response.task.metadata)

    def queues(self, done: Collection[SampleId] = ()) -> Mapping[QueueName, Iterable[Sample]]:
        given = {sample: key for sample, key in self._answers.items() if sample not in done}
        asked: dict[str, list[SampleId]] = defaultdict(list)
        for sample in self._generated:
            if sample not in done:
                asked[sample[0]].append(sample)
        queues: dict[QueueName, Iterable[Sample]] = {None: self._given(given)} if given else {}
        for name, ids in asked.items():
            queues[name] = (Sample(model=model, task=self._task(task), index=index) for model, task, index in ids)
        return queues

    def _task(self, name: str) -> Task:
        return self._config.recipe.complete_task(self.tasks[name])

    def _given(self, left: dict[SampleId, str]) -> Iterator[Sample]:
        for response in map(self._matched, self._responses(with_tasks=False)):
            if key := left.pop(response.key, None):
                if key != content_key(response.answer):
                    raise UsageError(f"{response.origin} changed during the run. Repeat the command.")
                task = self._task(response.task_id)
                yield Sample(model=response.model, task=task, index=response.index, answer=response.answer)
            if not left:
                return
        raise UsageError(f"{self._config.responses} lost {len(left)} answers during the run. Repeat the command.")
