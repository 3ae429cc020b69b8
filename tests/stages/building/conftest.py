from types import SimpleNamespace

import pytest

from evalray.core.samples import Answer
from evalray.stages.build import Builder


async def _every_time(stage, inputs, kind, run):
    return kind.model_validate_json((await run()).model_dump_json())


@pytest.fixture(scope="session")
def build(cached_assets):
    """`await build(text_or_files, **settings)` gives the App."""

    async def build(given, assets=cached_assets, **settings):
        if isinstance(given, str):
            answer = Answer(text=given)
        else:
            answer = Answer(
                files={path: each.encode() if isinstance(each, str) else each for path, each in given.items()}
            )
        return await Builder(**settings)(answer, SimpleNamespace(assets=assets, cached=_every_time))

    return build
