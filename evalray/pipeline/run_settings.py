"""A configuration, as a recipe's own commands and functions see it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalray.assets import Assets
from evalray.models import Models
from evalray.pipeline.config import Config
from evalray.stages.commands import RunSettings


class LoadedSettings(RunSettings):
    def __init__(self, config: Config) -> None:
        self.recipe, self.tasks, self.models = config.recipe, config.tasks, config.models
        self.judge, self.seed = config.judge, config.seed
        self._config = config

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[tuple[Models, Assets]]:
        models = Models(self._config.chats())
        try:
            yield models, Assets(self._config.assets)
        finally:
            await asyncio.gather(*(chat.close() for chat in models.chats.values()))
