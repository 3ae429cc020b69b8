"""The words of an export. Answers wait in a file without a name, so that they can be read in any order."""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import IO

from evalray.analysis.export.versions import AnswerVersion
from evalray.analysis.runs import run_settings
from evalray.core.cells import tuples
from evalray.core.outcomes import Unscorable, UsageError
from evalray.pipeline.plan import SampleId
from evalray.stages.extract import answer_text
from evalray.stages.extract.reasoning import without_reasoning
from evalray.storage.reader import Reader

Turn = dict[str, str]
_AT_ONCE = 64
FILE_LISTS = "SELECT model, task_id, sample, list([path, digest] ORDER BY path) FROM {} GROUP BY ALL"


def stored_file(reader: Reader, digest: str) -> bytes:
    if (data := reader.file(digest)) is None:
        raise UsageError(f"{reader.store.root}/apps lacks the file {digest}. The store was not copied whole.")
    return data


def by_sample(reader: Reader, query: str) -> Iterator[tuple[SampleId, object]]:
    """For a query whose columns are model, task_id, sample and one more."""
    for batch in reader.batches(query, rows=256):
        for model, task, index, value in tuples(batch):
            yield (model, task, index), value


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: dict[object, tuple[int, int]] = {}

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __setitem__(self, key: object, text: str) -> None:
        self._places[key] = self._file.seek(0, 2), self._file.write(text.encode())

    def __getitem__(self, key: object) -> str:
        start, size = self._places[key]
        self._file.seek(start)
        return self._file.read(size).decode()

    def get(self, key: object) -> str:
        return self[key] if key in self._places else ""


class Prompts:
    def __init__(self, reader: Reader, spool: Spool) -> None:
        self._spool = spool
        for batch in reader.batches("SELECT task_id, prompt, system_prompt FROM tasks"):
            for row in batch.to_pylist():
                for column in ("prompt", "system_prompt"):
                    if row[column]:
                        spool[column, row["task_id"]] = row[column]
        settings = run_settings(reader)
        system = settings.get("recipe", {}).get("generate", {}).get("system_prompt")
        self._systems = dict.fromkeys(settings.get("models", ()), system)  # unknown for answers made elsewhere

    def request(self, task: str) -> str:
        return self._spool.get(("prompt", task))

    def turns(self, sample: SampleId) -> list[Turn]:
        model, task, _ = sample
        system = self._spool.get(("system_prompt", task)) or self._systems.get(model)
        request = {"role": "user", "content": self.request(task)}
        return [{"role": "system", "content": system}, request] if system else [request]


class Answers:
    """Each as an assistant's turn: without its reasoning, and as text even where it was given as files."""

    def __init__(self, reader: Reader, spool: Spool, versions: Collection[AnswerVersion]) -> None:
        self._reader, self._spool = reader, spool
        wanted = {each.sample for each in versions if not each.digest}
        for sample, text in by_sample(reader, "SELECT model, task_id, sample, text FROM answers") if wanted else ():
            if sample in wanted and text:
                self._keep(sample, str(text))
                wanted.remove(sample)
        for sample, listed in by_sample(reader, FILE_LISTS.format("files")) if wanted else ():
            if sample in wanted and isinstance(listed, list):
                self._keep(sample, self._as_text(dict(listed)))
        self._fetch(dict.fromkeys(each.digest for each in versions if each.digest))

    def _as_text(self, digests: dict[str, str]) -> str:
        given = {path: stored_file(self._reader, digest) for path, digest in digests.items()}
        return given["index.html"].decode(errors="replace") if list(given) == ["index.html"] else answer_text(given)

    def _fetch(self, digests: Iterable[str]) -> None:
        waiting = iter(digests)
        with ThreadPoolExecutor(8) as threads:
            while some := list(islice(waiting, _AT_ONCE)):
                for digest, data in zip(some, threads.map(lambda it: stored_file(self._reader, it), some), strict=True):
                    self._keep(digest, data.decode(errors="replace"))

    def _keep(self, key: object, text: str) -> None:
        with suppress(Unscorable):  # reasoning that never ends leaves no answer
            if (spoken := without_reasoning(text)).strip():
                self._spool[key] = text if spoken == text else spoken.lstrip()

    def __contains__(self, version: AnswerVersion) -> bool:
        return (version.digest or version.sample) in self._spool

    def __getitem__(self, version: AnswerVersion) -> str:
        return self._spool[version.digest or version.sample]
