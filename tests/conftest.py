from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from evalray.assets import Assets, AssetSettings
from evalray.browser.pool import BrowserPool
from evalray.browser.settings import BrowserSettings
from evalray.browser.tab import Tab, Visit
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.models import Models
from evalray.stages.explore import Explorer


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real inputs are not in ../shared/data")
    return folder


def _app(html_or_files):
    if isinstance(html_or_files, App):
        return html_or_files
    files = html_or_files if isinstance(html_or_files, dict) else {"index.html": html_or_files}
    return App(files={path: body.encode() if isinstance(body, str) else body for path, body in files.items()})


@pytest.fixture(scope="session")
async def pool():
    pool = BrowserPool(BrowserSettings())
    yield pool
    await pool.close()


@pytest.fixture
async def pool_with():
    """Makes pools with other settings, and closes them after the test."""
    pools = []

    def make(**settings):
        pools.append(BrowserPool(BrowserSettings(**settings)))
        return pools[-1]

    yield make
    for each in pools:
        await each.close()


@pytest.fixture(scope="session")
def cached_assets():
    """Served from the user's cache and the configured registry."""
    return Assets(AssetSettings())


@pytest.fixture(scope="session")
def blobs():
    """Every screenshot and DOM that `explore` has seen, by digest."""
    return {}


@pytest.fixture(scope="session")
def explore(pool, cached_assets, blobs):
    """`await explore(html_or_files, *activities, task=None)` gives the Exploration."""

    async def explore(html_or_files, *activities, task=None, pool=pool, assets=cached_assets, models=None):
        explorer = Explorer(activities, pool, assets)
        exploration, kept = await explorer(_app(html_or_files), task or Task(id="task"), models or Models())
        blobs.update(kept)
        return exploration

    return explore


@pytest.fixture(scope="session")
def open_tab(pool, cached_assets):
    """`async with open_tab(html_or_files) as tab` gives a tab in which the app has just loaded."""

    @asynccontextmanager
    async def open_tab(html_or_files, *, pool=pool, assets=cached_assets):
        async with pool.lease() as browser, Tab(Visit(browser, assets, _app(html_or_files))) as tab:
            await tab.load()
            yield tab

    return open_tab
