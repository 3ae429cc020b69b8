"""`evalray dedupe`."""

from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path

from evalray.analysis.export.funnel import NoRows
from evalray.cli.export import add_likeness_arguments, between, report_no_rows
from evalray.cli.output import print_table
from evalray.core.outcomes import UsageError

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("tasks", help="a file, folder or glob of tasks")
    option("out", help="a file, whose ending gives its format")
    add_likeness_arguments(parser)
    option("--embeddings", nargs="?", const=_MINILM, metavar="MODEL", help="also remove paraphrases (MiniLM)")
    option("--cosine", type=between(0.5, 1), default=0.85, metavar="C", help="what counts as a paraphrase (0.85)")
    option("--column", action="append", dest="columns", metavar="OURS=YOURS", help="as in --column prompt=instruction")
    option("--removed", metavar="FILE", help="list each removed task, and the one that it is like, as JSON Lines")


def command(
    tasks: str,
    out: str,
    similarity: float | None,
    benchmarks: list[str] | None,
    embeddings: str | None,
    cosine: float,
    columns: list[str] | None,
    removed: str | None,
) -> int:
    from evalray.analysis.export.choices import files_at
    from evalray.analysis.export.prompt_sets import ENDINGS, PromptSet
    from evalray.formats.destination import drafted_file

    if bare := [each for each in columns or () if "=" not in each]:
        raise UsageError(f"--column {bare[0]}: write it as OURS=YOURS, such as prompt=instruction.")
    if removed and (Path(removed).resolve() == Path(out).resolve() or not removed.lower().endswith(".jsonl")):
        raise UsageError("--removed needs a file of its own, whose name ends in .jsonl.")
    if Path(out).suffix.lower() not in ENDINGS:
        raise UsageError(f"{out}: give a file whose name ends in {', '.join(ENDINGS)}.")
    inputs = files_at(tasks, *benchmarks or ())
    try:
        with ExitStack() as drafts:
            listing = drafts.enter_context(drafted_file(Path(removed), "dedupe --removed", inputs)) if removed else None
            draft = drafts.enter_context(drafted_file(Path(out), "dedupe", inputs))
            prompts = PromptSet(tasks, dict(each.split("=", 1) for each in columns or ()))
            prompts.drop_benchmarks(tuple(benchmarks or ()))
            prompts.drop_repeats(similarity or 0.8)
            if embeddings:
                prompts.drop_paraphrases(embeddings, cosine)
            prompts.write(draft)
            if listing:
                prompts.write_removed(listing)
    except NoRows as empty:
        return report_no_rows(empty, out)
    print_table(["step", "count"], prompts.funnel.lines)
    return 0
