"""Failed requests wait until all is read: a retry may have answered them, and an error line often names no model."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.response import Response, ResponseKey
from evalray.formats.tables import table_name

_ERROR_FILE = re.compile(r"[\W_]*(?:errors?|errored|failed|failures?)", re.IGNORECASE)
_OUTPUT_FILE = re.compile(r"[\W_]*(?:outputs?|results?|responses?|answers?)", re.IGNORECASE)


class Failures:
    def __init__(self) -> None:
        self._held: list[tuple[Response, Path | None, bool]] = []
        self._models: dict[Path, set[str]] = defaultdict(set)

    def saw_model(self, path: Path, model: str) -> None:
        self._models[path].add(model)

    def hold(self, response: Response, unnamed_in: Path | None = None, *, is_batch: bool = False) -> None:
        """`unnamed_in` is the file of a row that names no model."""
        self._held.append((response, unnamed_in, is_batch))

    def unanswered(self, answered: Collection[ResponseKey]) -> Iterator[Response]:
        """The last failure of each request that has no answer."""
        left: dict[ResponseKey, Response] = {}
        for response, path, is_batch in self._held:
            models = self._candidates(path, is_batch) if path else set()
            lacking = sorted(model for model in models if (model, *response.key[1:]) not in answered)
            if len(lacking) > 1:
                raise UsageError(
                    f"{response.origin}: the failed request names no model, and could be {lacking[0]!r}'s or "
                    f"{lacking[1]!r}'s. Add a 'model' column, or give each model's files a folder of their own."
                )
            if models:
                response = response.model_copy(update={"model": min(lacking or models)})
            if response.key not in answered:
                left[response.key] = response
        return iter(left.values())

    def _candidates(self, path: Path, is_batch: bool) -> set[str]:
        """The models of the file itself; or, for a file of errors, those of its output file, or else of its folder."""
        if path in self._models or not (is_batch or _ERROR_FILE.search(table_name(path))):
            return self._models.get(path, set())
        name = _ERROR_FILE.sub("", table_name(path))
        beside = [other for other in self._models if other.parent == path.parent]
        paired = [other for other in beside if _OUTPUT_FILE.sub("", table_name(other)) == name]
        return {model for other in paired or beside for model in self._models[other]}
