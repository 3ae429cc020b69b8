"""`evalray check`."""

import asyncio
import json
import sys
from argparse import ArgumentParser
from pathlib import Path

from evalray.analysis.checking import Checker
from evalray.analysis.junit import junit_xml
from evalray.analysis.story import Story
from evalray.analysis.story_json import story_json
from evalray.assets.cache import default_root
from evalray.cli.narration import narrate
from evalray.cli.output import printable
from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.formats.destination import write_under_free_name


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a file, a project's folder or an address")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for run, such as judge=MODEL")
    parser.add_argument("--prompt", metavar="TEXT", help="what the app was asked to be")
    parser.add_argument("--fail-under", type=float, metavar="N", help="exit with 3 if the score is under N")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--junit", metavar="FILE.xml", help="also write JUnit XML")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="an origin to reach, whose data is yours to change",
    )
    parser.add_argument("--out", metavar="FOLDER", help="where the screenshots go (default: the cache)")


def command(
    target: str,
    overrides: list[str],
    prompt: str | None,
    fail_under: float | None,
    format: str,
    junit: str | None,
    allow: list[str],
    out: str | None,
) -> int:
    if fail_under is not None and not 0 <= fail_under <= 100:
        raise UsageError(f"--fail-under takes a score from 0 to 100, not {fail_under:g}.")
    if junit and (not junit.lower().endswith(".xml") or Path(junit).is_dir()):
        raise UsageError(f"--junit takes the name of a file that ends in .xml, not {junit}.")
    checker = Checker(overrides, allow)
    story = asyncio.run(_check(checker, target, prompt))

    def picture(digest: str, step: int) -> str:
        folder = Path(out) if out else default_root().with_name("check") / content_key(story.sample["model"])[:8]
        return str(write_under_free_name(folder / f"step-{step}.jpg", checker.screenshot(digest)))

    report = story_json(story, picture)
    if format == "json":
        print(json.dumps(report, indent=2))
    else:
        print(*map(printable, narrate(story, picture, title=story.sample["model"])), sep="\n")
    if junit:
        _write(Path(junit), junit_xml(story.sample["model"], report, fail_under))
    if report["score"] is None:
        return 1
    if fail_under is not None and report["score"] < fail_under:
        print(f"evalray: the score {report['score']:g} is under {fail_under:g}.", file=sys.stderr)
        return 3
    return 0


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


async def _check(checker: Checker, target: str, prompt: str | None) -> Story:
    try:
        return await checker(target, prompt)
    finally:
        await checker.close()
