from contextlib import ExitStack

import pytest

from evalray.recipes.genui.toolchain import load_toolchain
from support.genui import write_shop
from support.model_server import ModelServer


@pytest.fixture(scope="session")
async def toolchain(cached_assets):
    return await load_toolchain(cached_assets)


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path / "shop")


@pytest.fixture
def serve(monkeypatch):
    """`serve(script)` starts the server of every model."""
    with ExitStack() as stack:

        def serve(script):
            server = stack.enter_context(ModelServer(script))
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            return server

        yield serve
