"""What TRL and verl hand to a reward function, as samples."""

import json
import re
from collections.abc import Mapping, Sequence

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.formats.columns import Columns, InputRow
from evalray.formats.headers import TASK_COLUMNS
from evalray.formats.messages import at, shown
from evalray.formats.tasks import parse_task
from evalray.pipeline.specs import SpecSource

_NO_PROMPT = "\0"
_JSON = re.compile(r"""\s*(?:\[\s*[]{"]|\{\s*[}"'])""")  # a prompt may start with a bracket too, as in "[Game] Snake"


def trl_samples(
    prompts: object,
    completions: object,
    columns: Mapping[str, object],
    renamed: Mapping[str, str],
    specs: SpecSource | None = None,
) -> list[Sample]:
    """Each dataset column is a list with a cell for each completion. The trainer's other keywords are passed over."""
    prompts, completions = _plain(prompts), _plain(completions)
    if not (isinstance(prompts, list) and isinstance(completions, list) and len(prompts) == len(completions)):
        raise UsageError("prompts and completions must be two lists of the same length.")
    lists = {name: _plain(cells) for name, cells in columns.items() if name != "completion_ids"}
    whole = {name: cells for name, cells in lists.items() if isinstance(cells, list) and len(cells) == len(prompts)}
    read = {*renamed.values(), *(header for headers in TASK_COLUMNS.values() for header in headers)}
    if misshapen := [name for name in lists if name in read and name not in whole and lists[name] is not None]:
        raise UsageError(f"{misshapen[0]} must be a list with a cell for each of the {len(prompts)} completions.")
    if specs:  # all at once, since each reading starts a runner
        specs.read(map(str, whole.get(_id_column(whole, renamed), ())))
    samples = []
    for index, (prompt, completion) in enumerate(zip(prompts, completions, strict=True)):
        with at(f"completion {index}"):
            cells = {name: cells[index] for name, cells in whole.items()}
            samples.append(_sample({**cells, "prompt": prompt}, completion, renamed, specs))
    return samples


def verl_sample(
    solution: object,
    ground_truth: object,
    extra_info: object,
    renamed: Mapping[str, str],
    specs: SpecSource | None = None,
) -> Sample:
    """`ground_truth` is the task's row, its list of checks or its prompt. `extra_info` has any other columns."""
    truth, extra = _plain(ground_truth), _plain(extra_info)
    if not isinstance(extra, dict | None):
        raise UsageError(f"extra_info must be a mapping, not {shown(extra)}.")
    cells = dict(extra or {})
    with at("ground_truth"):
        if isinstance(truth, str) and _JSON.match(truth):
            try:
                truth = json.loads(truth)
            except (ValueError, RecursionError) as error:
                raise UsageError(f"it starts like JSON, and is not ({error}).") from None
        if isinstance(truth, dict):
            cells |= {name: cell for name, cell in truth.items() if cell is not None}
        elif isinstance(truth, list):
            cells["test_cases"] = truth
        elif not isinstance(truth, str | None):
            raise UsageError(f"it must be a task, a list of checks or a prompt, not {shown(truth)}.")
        elif truth and not any(map(cells.get, TASK_COLUMNS["prompt"])):
            cells["prompt"] = truth
        return _sample(cells, _plain(solution), renamed, specs)


def _sample(
    cells: dict[str, object], completion: object, renamed: Mapping[str, str], specs: SpecSource | None
) -> Sample:
    answer = Answer(text=well_formed((_turns(completion, "assistant") or [""])[-1]))
    return Sample(model="policy", task=_task(cells, renamed, specs), answer=answer)


def _id_column(cells: Mapping[str, object], renamed: Mapping[str, str]) -> str:
    return renamed.get("id") or ("task_id" if "task_id" in cells else "id")


def _task(cells: dict[str, object], renamed: Mapping[str, str], specs: SpecSource | None) -> Task:
    filled = [(str(name), cell) for name, cell in cells.items() if cell is not None]
    columns = Columns(renamed, own=())
    row = InputRow("", columns.select(filled), filled, columns.unread(filled))
    if missing := [f"columns.{name}={header}" for name, header in renamed.items() if header not in cells]:
        raise UsageError(f"{missing[0]}, but there is no such column among {list(cells)[:20]}.")
    prompt = "\n\n".join(_turns(row.cells.get("prompt"), "user"))
    row.cells.update(id="task", prompt=prompt or _NO_PROMPT)
    task = parse_task(row).model_copy(update={"prompt": well_formed(prompt) or None})
    if specs:
        if (name := cells.get(_id_column(cells, renamed))) is None:
            raise UsageError("tests= finds a task's file by its id. Give the data a column task_id.")
        task = specs.with_tests(task.model_copy(update={"id": str(name)}))
    # The id groups a prompt's completions, and trainers add columns that differ from one to the next.
    return task.model_copy(update={"id": content_key(task.model_copy(update={"metadata": {}}))})


def _turns(given: object, role: str) -> list[str]:
    """The texts that this role said, in plain text or in a conversation."""
    if given is None or isinstance(given, str):
        return [given] if given and given.strip() else []
    messages = [given] if isinstance(given, dict) else given
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        raise UsageError(f"expected text or a list of messages, not {shown(given)}.")
    texts = (_text(each.get("content")) for each in messages if each.get("role", role) == role)
    return [text for text in texts if text.strip()]


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    if not isinstance(content, str | None):
        raise UsageError(f"a message's content must be text or a list of parts, not {shown(content)}.")
    return content or ""


def _plain(value: object) -> object:
    """Lists and dicts for the arrays of NumPy, pandas and Arrow, and the like."""
    for method in ("to_pylist", "tolist"):
        if callable(convert := getattr(value, method, None)):
            value = convert()
            break
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    return value
