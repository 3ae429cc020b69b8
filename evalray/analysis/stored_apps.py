"""A stored sample's app, and a browser in which to use it again."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalray.analysis.export.texts import stored_file
from evalray.analysis.runs import run_settings
from evalray.analysis.story import Row
from evalray.assets import Assets, AssetSettings
from evalray.browser.pool import BrowserPool
from evalray.browser.settings import BrowserSettings
from evalray.core.samples import App
from evalray.pipeline.plan import SampleId
from evalray.storage.reader import Reader


def sample_rows(reader: Reader, table: str, sample: SampleId) -> list[Row]:
    query = f"FROM {table} WHERE model = ? AND task_id = ? AND sample = ? ORDER BY ALL"
    rows: list[Row] = reader.query(query, sample).to_pylist()
    return rows


def stored_app(reader: Reader, sample: SampleId) -> App:
    """The store does not hold a built app's routes, so every path gets its page."""
    built = sample_rows(reader, "built_files", sample)
    files = {row["path"]: stored_file(reader, row["digest"]) for row in built or sample_rows(reader, "files", sample)}
    entry = sample_rows(reader, "samples", sample)[0]["entry"]
    return App(files=files, entry="index.html" if entry is None else entry, routes=(".",) if built else ())


@asynccontextmanager
async def browser_of_run(reader: Reader) -> AsyncIterator[tuple[BrowserPool, Assets]]:
    """With the run's own world. Which program runs, and which packages are private, is not for a store to say."""
    settings = run_settings(reader)
    world = {name: settings["browser"][name] for name in ("seed", "timezone", "locale")}
    pool = BrowserPool(BrowserSettings(**world, per_worker=1))
    try:
        yield pool, Assets(AssetSettings(offline=settings["assets"].get("offline", False)))
    finally:
        await pool.close()
