"""Try each thing that a run depends on, and say how to mend what is wrong."""

import asyncio
import os
import shutil
from dataclasses import dataclass
from typing import Literal

from evalray.assets import Assets
from evalray.assets.asset import Missing
from evalray.assets.npm import CANARY
from evalray.assets.specs import Spec
from evalray.browser.cdp import ProtocolError
from evalray.browser.pool import BrowserPool
from evalray.core.outcomes import HarnessFault, Unscorable, UsageError
from evalray.models import Chat
from evalray.pipeline.config import Config
from evalray.pipeline.node_checks import NO_WEBGL, examine_browser
from evalray.pipeline.specs import examine_runner
from evalray.stages.build import examine_tools
from evalray.storage.store import examine as examine_store

_FONTS = {"Latin": "fonts-liberation", "Chinese": "fonts-noto-cjk", "emoji": "fonts-noto-color-emoji"}


@dataclass(frozen=True)
class HealthCheck:
    name: str
    state: Literal["ok", "note", "FAIL"]
    detail: str


async def examine(config: Config) -> list[HealthCheck]:
    machine = asyncio.gather(_browser(config), _tools(config), _playwright(config), _npm(config), _store(config))
    endpoints = await asyncio.gather(*(_endpoint(config, name) for name in config.named))
    served = "OPENAI_BASE_URL is set. " if os.environ.get("OPENAI_BASE_URL") else ""
    unnamed = HealthCheck("endpoints", "note", f"{served}No model is named. To try one: evalray doctor models=[NAME]")
    return [sign for each in (*await machine, *(endpoints or [[unnamed]])) for sign in each]


async def _browser(config: Config) -> list[HealthCheck]:
    try:
        pool = BrowserPool(config.browser)
        try:
            seen = await examine_browser(pool, Assets(config.assets))
        finally:
            await pool.close()
    except (UsageError, HarnessFault, Unscorable, ProtocolError) as error:
        return [HealthCheck("browser", "FAIL", str(error))]
    found = f"{pool.executable.path} {pool.executable.version}"
    slow = f"{found}. The headless shell is about three times as fast: install chromium-headless-shell."
    missing = [name for name in _FONTS if not seen["fonts"][name]]
    packages = " ".join(_FONTS[name] for name in missing)
    return [
        HealthCheck("browser", "ok", found) if pool.executable.is_shell else HealthCheck("browser", "note", slow),
        HealthCheck("sandbox", "ok", "on")
        if seen["sandboxed"]
        else HealthCheck(
            "sandbox",
            "note",
            "off. Chromium's sandbox needs user namespaces, and a program that an ordinary user can read.",
        ),
        HealthCheck("WebGL", "ok", seen["webgl"]) if seen["webgl"] else HealthCheck("WebGL", "FAIL", NO_WEBGL),
        HealthCheck("fonts", "FAIL", f"none for {', '.join(missing)}. On Debian: apt-get install {packages}")
        if missing
        else HealthCheck("fonts", "ok", ", ".join(_FONTS)),
    ]


async def _tools(config: Config) -> list[HealthCheck]:
    return [HealthCheck(*each) for each in await examine_tools(config.recipe.build)]


async def _playwright(config: Config) -> list[HealthCheck]:
    if not config.tests:
        untried = "is installed when tests= first needs it. To try it: evalray doctor tests=FOLDER"
        return [HealthCheck("Playwright", "note", untried)] if shutil.which("node") else []
    try:
        return [HealthCheck("Playwright", "ok", await examine_runner(config))]
    except (UsageError, HarnessFault) as error:
        return [HealthCheck("Playwright", "FAIL", str(error))]


async def _npm(config: Config) -> list[HealthCheck]:
    if config.assets.offline:
        return [HealthCheck("npm", "note", "not used, since assets.offline is set")]
    if not (npm := shutil.which("npm")):
        return [HealthCheck("npm", "FAIL", "not on PATH. Install Node.js and npm; on Debian: apt-get install npm")]
    try:
        await asyncio.to_thread(Assets(config.assets).npm.versions, Spec(CANARY))
    except (HarnessFault, Missing) as fault:
        return [HealthCheck("npm", "note", f"only cached libraries are served, since {fault}")]
    return [HealthCheck("npm", "ok", f"{npm} reaches its registry")]


async def _store(config: Config) -> list[HealthCheck]:
    try:
        return [HealthCheck("store", "ok", await asyncio.to_thread(examine_store, config.store))]
    except UsageError as error:
        return [HealthCheck("store", "FAIL", str(error).removeprefix("store: "))]


async def _endpoint(config: Config, name: str) -> list[HealthCheck]:
    try:
        chat = Chat(name, config.endpoint(name))
        try:
            await chat.ping()
        finally:
            await chat.close()
    except (UsageError, HarnessFault) as error:
        return [HealthCheck("endpoint", "FAIL", str(error))]
    return [HealthCheck("endpoint", "ok", f"{name} answers")]
