"""The source of Playwright's selector engine, always of one release.

Playwright offers its engine only through its driver, a Node.js process for each browser, so the source is read out of
that release's bundle. Releases differ in what a selector matches, so the installed one does not decide which is used.
"""

from importlib.metadata import distributions
from pathlib import Path

from evalray.assets import Assets
from evalray.core.outcomes import HarnessFault

RELEASE = "1.66.1"
_BUNDLE = "lib/coreBundle.js"
_source: str | None = None


async def source(assets: Assets) -> str:
    """As a JavaScript string. It is 300 KB, and goes into a page only when a selector is more than CSS."""
    global _source
    if _source is None:
        _source = _engine_in(_installed_bundle() or await assets.tool("playwright-core", RELEASE, _BUNDLE))
    return _source


def _installed_bundle() -> bytes | None:
    """The Python package of that release has the same file as the npm package, and needs no registry."""
    installed = next(iter(distributions(name="playwright")), None)
    if not installed or installed.version != RELEASE:
        return None
    return Path(str(installed.locate_file(f"playwright/driver/package/{_BUNDLE}"))).read_bytes()


def _engine_in(bundle: bytes) -> str:
    for line in bundle.splitlines():
        if b"var InjectedScript = class" in line:
            return line.decode().partition("=")[2].rstrip(";")
    raise HarnessFault(f"{_BUNDLE} of playwright-core {RELEASE} has no selector engine. Is it the published file?")
