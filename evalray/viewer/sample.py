"""One sample's rows, and the texts and pictures that they name by digest."""

from difflib import SequenceMatcher

from evalray.browser.serving import HttpResponse
from evalray.core.outcomes import UsageError
from evalray.viewer.run import Row, RunView, SampleKey, Values, whole_number

MAX_TEXT = 2**20
MAX_DIFF_LINES = 20_000
# What the page needs at once, with the columns that order it. The rest is read when its tab is opened.
_AT_ONCE = {
    "samples": (),
    "steps": ("step",),
    "findings": ("step",),
    "consequences": ("number",),
    "checks": (),
    "logs": ("step",),
    "dimensions": (),
    "rulings": (),
    "episodes": ("first_step",),
    "files": ("path",),
    "coverage": (),
    "rounds": ("round", "candidate"),
    "repairs": (),
}
_ON_DEMAND = ("answers", "model_calls", "requests", "transitions")


def sample(run: RunView, values: Values) -> Row:
    key = SampleKey.named_by(values)
    tables = {
        table: sorted(run.sample_rows(table, key), key=lambda row: [row[column] or 0 for column in order])
        for table, order in _AT_ONCE.items()
    }
    if not tables["samples"]:
        raise UsageError(f"This run has no sample {key.sample} of task {key.task_id!r} from model {key.model!r}.")
    return {"task": run.task(key.task_id), **tables}


def rows(run: RunView, values: Values) -> Row:
    """Without `tables`, those that the viewer has no panel for."""
    per_sample = [name for name, columns in run.reader.schema.columns.items() if "sample" in columns]
    others = [name for name in per_sample if name not in (*_AT_ONCE, *_ON_DEMAND)]
    tables = values["tables"].split(",") if values.get("tables") else others
    if unknown := set(tables) - {*_ON_DEMAND, *others}:
        raise UsageError(f"There is no table {min(unknown)!r} to ask for.")
    return {table: run.sample_rows(table, SampleKey.named_by(values)) for table in tables}


def stored(data: bytes | None, digest: str) -> bytes:
    if data is None:
        raise UsageError(f"The store has nothing under the digest {digest!r}.")
    return data


def spec(run: RunView, values: Values) -> HttpResponse:
    """A finding as a Playwright test."""
    from evalray.analysis.specs.exporting import finding_spec  # few visits need a browser's code

    return HttpResponse(
        finding_spec(run.reader, SampleKey.named_by(values), whole_number(values, "finding", 0)).text.encode()
    )


def screenshot(jpeg: bytes | None, digest: str) -> HttpResponse:
    lasting = {"Cache-Control": "private, max-age=86400, immutable"}
    return HttpResponse(stored(jpeg, digest), "image/jpeg", headers=lasting)


def text(run: RunView, values: Values) -> Row:
    """A file's or a DOM's text, or None for a binary file."""
    digest = values.get("digest", "")
    data = stored(run.reader.evidence(digest) if values.get("kind") == "dom" else run.reader.file(digest), digest)
    binary = b"\0" in data[:8000]
    return {"text": None if binary else data[:MAX_TEXT].decode(errors="replace"), "cut": len(data) > MAX_TEXT}


def diff(run: RunView, values: Values) -> list[list[tuple[str, int, str]]]:
    """Hunks of lines, each with its sign and its number."""
    digests = values.get("old", ""), values.get("new", "")
    old, new = (stored(run.reader.file(each), each).decode(errors="replace").split("\n") for each in digests)
    if max(len(old), len(new)) > MAX_DIFF_LINES:
        raise UsageError(f"An answer of over {MAX_DIFF_LINES:,} lines is too long to compare here.")
    hunks = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
        lines = []
        for change, old_start, old_end, new_start, new_end in group:
            if change != "equal":
                lines += [("-", at + 1, old[at]) for at in range(old_start, old_end)]
            lines += [(" " if change == "equal" else "+", at + 1, new[at]) for at in range(new_start, new_end)]
        hunks.append(lines)
    return hunks
