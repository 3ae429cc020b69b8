"""Try each thing that a run depends on, and say how to mend what is wrong."""

import asyncio
import os
import shutil
from dataclasses import dataclass
from typing import Literal

from evalray.browser.assets import Assets
from evalray.browser.assets.asset import Missing
from evalray.browser.assets.npm import CANARY
from evalray.browser.assets.specs import Spec
from evalray.browser.cdp import ProtocolError
from evalray.browser.pool import BrowserPool
from evalray.core.outcomes import HarnessFault, Unscorable, UsageError
from evalray.models import Chat
from evalray.pipeline.config import Config
from evalray.pipeline.fitness import NO_WEBGL, examine_browser
from evalray.stages.build import examine_tools
from evalray.storage.store import examine as examine_store

_FONTS = {"Latin": "fonts-liberation", "Chinese": "fonts-noto-cjk", "emoji": "fonts-noto-color-emoji"}


@dataclass(frozen=True)
class Sign:
    name: str
    state: Literal["ok", "note", "FAIL"]
    detail: str


async def examine(config: Config) -> list[Sign]:
    machine = asyncio.gather(_browser(config), _tools(config), _npm(config), _store(config))
    endpoints = await asyncio.gather(*(_endpoint(config, name) for name in config.named))
    served = "OPENAI_BASE_URL is set. " if os.environ.get("OPENAI_BASE_URL") else ""
    unnamed = Sign("endpoints", "note", f"{served}No model is named. To try one: evalray doctor models=[NAME]")
    return [sign for each in (*await machine, *(endpoints or [[unnamed]])) for sign in each]


async def _browser(config: Config) -> list[Sign]:
    try:
        pool = BrowserPool(config.browser)
        try:
            seen = await examine_browser(pool, Assets(config.assets))
        finally:
            await pool.close()
    except (UsageError, HarnessFault, Unscorable, ProtocolError) as error:
        return [Sign("browser", "FAIL", str(error))]
    found = f"{pool.executable.path} {pool.executable.version}"
    slow = f"{found}. The headless shell is about three times as fast: install chromium-headless-shell."
    missing = [name for name in _FONTS if not seen["fonts"][name]]
    packages = " ".join(_FONTS[name] for name in missing)
    return [
        Sign("browser", "ok", found) if pool.executable.is_shell else Sign("browser", "note", slow),
        Sign("sandbox", "ok", "on")
        if seen["sandboxed"]
        else Sign(
            "sandbox",
            "note",
            "off. Chromium's sandbox needs user namespaces, and a program that an ordinary user can read.",
        ),
        Sign("WebGL", "ok", seen["webgl"]) if seen["webgl"] else Sign("WebGL", "FAIL", NO_WEBGL),
        Sign("fonts", "FAIL", f"none for {', '.join(missing)}. On Debian: apt-get install {packages}")
        if missing
        else Sign("fonts", "ok", ", ".join(_FONTS)),
    ]


async def _tools(config: Config) -> list[Sign]:
    return [Sign(*each) for each in await examine_tools(config.recipe.build)]


async def _npm(config: Config) -> list[Sign]:
    if config.assets.offline:
        return [Sign("npm", "note", "not used, since assets.offline is set")]
    if not (npm := shutil.which("npm")):
        return [Sign("npm", "FAIL", "not on PATH. Install Node.js and npm; on Debian: apt-get install npm")]
    try:
        await asyncio.to_thread(Assets(config.assets).npm.versions, Spec(CANARY))
    except (HarnessFault, Missing) as fault:
        return [Sign("npm", "note", f"only cached libraries are served, since {fault}")]
    return [Sign("npm", "ok", f"{npm} reaches its registry")]


async def _store(config: Config) -> list[Sign]:
    try:
        return [Sign("store", "ok", await asyncio.to_thread(examine_store, config.store))]
    except UsageError as error:
        return [Sign("store", "FAIL", str(error).removeprefix("store: "))]


async def _endpoint(config: Config, name: str) -> list[Sign]:
    try:
        chat = Chat(name, config.endpoint(name))
        try:
            await chat.ping()
        finally:
            await chat.close()
    except (UsageError, HarnessFault) as error:
        return [Sign("endpoint", "FAIL", str(error))]
    return [Sign("endpoint", "ok", f"{name} answers")]
