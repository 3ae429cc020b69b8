import asyncio
import shutil
from dataclasses import replace

import pytest

from evalray.browser.fonts import installed_fonts
from evalray.core.code import rules_version
from evalray.core.record import Record
from evalray.core.samples import Sample
from evalray.core.tasks import Task
from evalray.models.gate import LocalGate
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.node_checks import NodeRequirements, UnfitNode, WebGLCheck, check_node
from evalray.pipeline.overrides import load_config
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store


@pytest.fixture(scope="module")
def config():
    return load_config(["recipe=checks"])


def test_a_node_needs_the_drivers_evalray_and_store(config, pool, tmp_path):
    store = Store.create(tmp_path / "store")
    with store.writing():
        store.start("run", "0", "{}")
    expected = NodeRequirements("run", pool.executable.identity, rules_version(), installed_fonts(), shared=True)
    check_node(config, store, expected)
    with pytest.raises(UnfitNode, match="its evalray differs"):
        check_node(config, store, replace(expected, version="another", shared=False))
    with pytest.raises(UnfitNode, match=r"its fonts differ.*Comic\.ttf"):
        check_node(config, store, replace(expected, fonts=expected.fonts | {"Comic.ttf 1"}))
    with pytest.raises(UnfitNode, match="is not the driver's"):
        check_node(config, store, replace(expected, run_id="another"))
    shutil.rmtree(store.root)
    with pytest.raises(UnfitNode, match="shared disk"):
        check_node(config, store, expected)


async def test_a_browser_without_webgl_is_unfit(pool, pool_with, cached_assets, tmp_path):
    await WebGLCheck()(pool, cached_assets)
    (program := tmp_path / "headless-shell").write_text(
        f'#!/bin/sh\nexec {pool.executable.path} "$@" --disable-3d-apis\n'
    )
    program.chmod(0o755)
    with pytest.raises(UnfitNode, match="WebGL draws nothing"):
        await WebGLCheck()(pool_with(executable=str(program)), cached_assets)


class Draft(Record):
    number: int


async def test_of_workers_that_must_agree_only_one_pays(config, tmp_path):
    store, gate, paid = Store.create(tmp_path / "store"), LocalGate(config.limits()), []

    async def draft():
        paid.append(Draft(number=len(paid)))
        await asyncio.sleep(0.1)
        return paid[-1]

    sample = Sample(model="m", task=Task(id="a"))
    contexts = [Evaluation(config, StoreCache(store), gate=gate).context(sample) for _ in range(3)]
    drafts = await asyncio.gather(
        *(each.cached("call", "a", Draft, draft, paid=True, agreed=True) for each in contexts)
    )
    assert drafts == paid * 3
