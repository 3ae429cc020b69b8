"""Real apps with back ends: each is checked as it is, and again with one route broken.

    python benchmarks/back_ends.py FOLDER [REPOSITORY...]

back_ends.csv lists them. FOLDER has each repository's files at that commit, in OWNER+NAME. The edit `throw` adds a
line after the one given, and the finding must name the route and the new line. `rename` changes the route's path on
that line, and the finding must name the path that the page still calls.
"""

import asyncio
import csv
import re
import shutil
import sys
import tempfile
from pathlib import Path

from evalray.analysis.checking import Checker
from evalray.analysis.story import Row
from evalray.analysis.story_json import story_json

_THROWS = {".py": 'raise RuntimeError("broken")'}


def break_route(folder: Path, app: dict[str, str]) -> None:
    file, at = folder / app["file"], int(app["line"])
    lines = file.read_text().splitlines(keepends=True)
    if app["edit"] == "rename":
        lines[at - 1] = re.sub(r"""(["']/?)""", r"\1gone/", lines[at - 1], count=1)
    else:
        following = next(line for line in lines[at:] if line.strip())
        indent = following.removesuffix(following.lstrip())
        lines.insert(at, indent + _THROWS.get(file.suffix, 'throw new Error("broken");') + "\n")
    file.write_text("".join(lines))


def names_it(finding: Row, app: dict[str, str]) -> bool:
    if app["route"] not in finding["detail"]:
        return False
    if app["edit"] == "rename":
        return bool(finding["kind"] == "missing_route")
    return (finding["kind"], finding["file"], finding["line"]) == ("server_error", app["file"], int(app["line"]) + 1)


async def check(checker: Checker, folder: Path, label: str) -> Row:
    report = story_json(await checker(str(folder)), lambda digest, step: None)
    print(f"  {label}: {report['outcome']} {report['score']} {(report['reason'] or '')[:300]}", flush=True)
    for finding in (finding for finding in report["findings"] if not finding["minor"]):
        print(f"    {finding['kind']} {finding['file']}:{finding['line']} {finding['detail'][:200]}", flush=True)
    return report


async def main(folder: Path, chosen: list[str]) -> None:
    with Path(__file__).with_suffix(".csv").open() as listed:
        apps = [app for app in csv.DictReader(listed) if not chosen or app["repository"] in chosen]
    checker, scored, named = Checker(), 0, 0
    try:
        for app in apps:
            print(f"{app['repository']} {app['commit'][:7]} ({app['server']})", flush=True)
            source = folder / app["repository"].replace("/", "+")
            scored += (await check(checker, source, "intact"))["outcome"] == "scored"
            with tempfile.TemporaryDirectory() as scratch:
                break_route(copy := shutil.copytree(source, Path(scratch, "app"), symlinks=True), app)
                report = await check(checker, copy, f"{app['edit']} in {app['route']}")
            named += any(names_it(finding, app) for finding in report["findings"])
    finally:
        await checker.close()
    print(f"Of {len(apps)} apps, {scored} are scored, and the broken route is named in {named}.")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:]))
