"""A run's generation requests, as files for OpenAI's Batch API."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from evalray.core.outcomes import UsageError
from evalray.core.samples import Sample
from evalray.formats.destination import Destination
from evalray.formats.request_ids import custom_id
from evalray.models.seeds import derived_seed
from evalray.pipeline.config import Config
from evalray.pipeline.plan import FilePlan
from evalray.stages.generate import Generator
from evalray.stages.recipe import Recipe

# OpenAI's limits for one file, which must also name one model alone.
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


class BatchFile(NamedTuple):
    path: Path
    model: str
    requests: int


def write_batch(config: Config, out: Path) -> list[BatchFile]:
    """The first file is `out`, and the others are numbered from 2."""
    _require_plain_generation(config, out)
    plan = FilePlan(config)
    # The lines are made twice, to learn the files' names without holding every request.
    files = [
        BatchFile(out.with_stem(f"{out.stem}-{number}") if number > 1 else out, model, sum(1 for _ in lines))
        for (number, model), lines in groupby(_numbered_lines(config, plan), key=lambda line: line[:2])
    ]
    inputs = [Path(config.tasks or "")]
    with Destination(out.parent, [file.path.name for file in files], "batch", inputs).drafted() as draft:
        for number, lines in groupby(_numbered_lines(config, plan), key=lambda line: line[0]):
            with (draft / files[number - 1].path.name).open("wb") as written:
                written.writelines(line for _, _, line in lines)
    return files


def _require_plain_generation(config: Config, out: Path) -> None:
    if out.suffix != ".jsonl":
        raise UsageError(f"{out}: a batch file's name ends in .jsonl. The command is: evalray batch FILE.jsonl tasks=…")
    if config.responses or not (config.tasks and config.models):
        raise UsageError("A batch needs tasks=FILE and models=[NAME], and no responses=.")
    if commands := [name for name in config.models if name in config.commands]:
        raise UsageError(f"{commands[0]} is a command, so it cannot be batched. Use evalray run.")
    recipe = config.recipe
    if type(recipe).__call__ is not Recipe.__call__ or type(recipe.generate).__call__ is not Generator.__call__:
        raise UsageError(
            f"Recipe {recipe.name} does not make an app with one request, so it cannot be batched. Use evalray run."
        )


def _numbered_lines(config: Config, plan: FilePlan) -> Iterator[tuple[int, str, bytes]]:
    """Each request, with the number of its file and its model."""
    number, queues = 0, plan.queues()
    for model in config.models:
        count, size = MAX_REQUESTS, 0
        for line in _lines(config, model, queues[model]):
            if count == MAX_REQUESTS or size + len(line) > MAX_BYTES:
                number, count, size = number + 1, 0, 0
            count, size = count + 1, size + len(line)
            yield number, model, line


def _lines(config: Config, model: str, samples: Iterable[Sample]) -> Iterator[bytes]:
    """A run's default cap on the answer is left out. It rests on being lowered or renamed when a server refuses it,
    and in a batch that refusal fails every request."""
    endpoint = config.endpoint(model)
    for sample in samples:
        body = {
            "model": endpoint.model or model,
            "messages": [message.wire() for message in config.recipe.generate.messages(sample.task)],
            **endpoint.parameters,
            **derived_seed(endpoint.parameters, sample.index, draw=0),
        }
        name = custom_id(model, sample.task.id, sample.index)
        request = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}
        yield json.dumps(request, ensure_ascii=False).encode() + b"\n"
