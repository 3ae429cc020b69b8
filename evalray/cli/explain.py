"""`evalray explain`."""

import json
import shlex
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from evalray.analysis.stored_story import other_runs_with, read_story
from evalray.analysis.story import Story
from evalray.analysis.story_json import story_json
from evalray.assets.cache import default_root
from evalray.cli.narration import narrate
from evalray.cli.output import printable
from evalray.core.keys import content_key
from evalray.formats.destination import write_under_free_name
from evalray.storage.reader import Reader
from evalray.storage.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("model")
    parser.add_argument("task_id")
    parser.add_argument("--sample", type=int, help="its index (default: the first)")
    parser.add_argument("--run", help="a run's id (default: the latest that has the sample)")
    parser.add_argument("--out", metavar="FOLDER", help="where the screenshots go (default: the cache)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--replay", action="store_true", help="use the app again now, without a model")
    parser.add_argument("--visible", action="store_true", help="replay in a window; needs full Chromium")


def command(
    store: str,
    model: str,
    task_id: str,
    sample: int | None,
    run: str | None,
    out: str | None,
    format: str,
    replay: bool,
    visible: bool,
) -> int:
    reader = Reader(Store(store), run)
    if run is None and (earlier := other_runs_with(reader, model, task_id)):
        print(f"The latest run lacks this sample, so it is from run {earlier[-1]}.", file=sys.stderr)
        reader = Reader(reader.store, earlier[-1])
    story, indices = read_story(reader, model, task_id, sample)
    index, run_id = story.sample["sample"], story.sample["run_id"]
    folder = Path(out) if out else default_root().with_name("explain") / content_key(run_id, model, task_id, index)[:8]
    if replay or visible:
        return _replay(story, reader, folder, format, visible=visible)
    _tell(story, reader, folder, "step", format)
    if format == "json":
        return 0
    if len(indices) > 1:
        print(f"\nThis is sample {index} of {', '.join(map(str, indices))}. --sample chooses another.")
    if not story.why_no_replay():
        names = ["--", store, model, task_id] if "-" in model[:1] + task_id[:1] else [store, model, task_id]
        words = ["evalray", "explain", "--replay", f"--run={run_id}", f"--sample={index}", *names]
        print(f"\nTo replay it (add --visible after --replay to watch):\n  {printable(shlex.join(words))}")
    return 0


def _replay(stored: Story, reader: Reader, folder: Path, format: str, *, visible: bool) -> int:
    from evalray.analysis.replay import replay

    then = stored.sample
    with tempfile.TemporaryDirectory(prefix="evalray-replay-") as scratch:
        store = Store.create(scratch)
        replay(stored, reader.file, store, visible=visible)
        again = Reader(store)
        story, _ = read_story(again, then["model"], then["task_id"], then["sample"])
        _tell(story, again, folder, "replay", format)
    score = "no score" if then["score"] is None else f"{then['score']:.1f}"
    if format == "text":
        print(printable(f"\nThis was a replay. The run had: {then['outcome']}, {score}, on rubric {then['rubric']}."))
    return int(story.sample["outcome"] == "harness_fault")


def _tell(story: Story, reader: Reader, folder: Path, prefix: str, format: str) -> None:
    def picture(digest: str, step: int) -> str | None:
        if (jpeg := reader.evidence(digest)) is None:
            return None
        return str(write_under_free_name(folder / f"{prefix}-{step}.jpg", jpeg))

    if format == "json":
        named = {name: story.sample[name] for name in ("run_id", "model", "task_id", "sample")}
        print(json.dumps(named | story_json(story, picture), indent=2))
        return
    for line in narrate(story, lambda digest, step: picture(digest, step) or "(not in the store)"):
        print(printable(line))
