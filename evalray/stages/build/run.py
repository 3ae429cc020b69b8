"""Run one build in a sandbox, and decide whose fault it is when that fails."""

import asyncio
import re
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evalray.assets.trees import Tree
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.record import Record
from evalray.core.samples import App
from evalray.sandbox.limits import within_limits
from evalray.sandbox.runtime import node
from evalray.sandbox.sandbox import Sandbox, sandbox
from evalray.stages.build.log import tidy
from evalray.stages.build.output import built_app, dev_proxies
from evalray.stages.build.plan import BuildPlan

_KEPT_BYTES = 64_000  # of each end of the output
_MACHINE = re.compile(r"^bwrap: |\bENOSPC\b|\bEMFILE\b|\bENOMEM\b|spawn\S* \S* ?EAGAIN|No space left on device", re.M)
_NETWORK = re.compile(r"\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b")
_NOT_INSTALLED = re.compile(r"Could not locate the bindings|did not initialize yet|Missing binding|\.node['\"]")
_LACKS_A_FILE = re.compile(
    r"(?:could not|can't|failed to) resolve|cannot find module|module not found|\bENOENT\b", re.I
)
_BUILD_TOOL = re.compile(
    r"vite|next|nuxt|astro|react-scripts|rolldown|(@vitejs|@astrojs|@tailwindcss|@sveltejs|@angular)/[^/]+"
)
_CODE_FRAME = re.compile(r"^[\s>]*\d+\s*[|:│].*", re.M)
_NAMES_A_SOURCE = re.compile(r"(?<![\w/.-])(?:\./)?(?:src|app|pages|components)/")


@dataclass(frozen=True)
class BuildLimits:
    confined: bool
    seconds: float
    memory_mb: int


class Build(Record):
    """An app, or else why there is none."""

    app: App | None = None
    proxies: dict[str, str] = {}  # of its dev server, as in `Launch`
    outcome: Outcome = Outcome.BUILD_FAILED
    log: str = ""


async def run_build(plan: BuildPlan, tree: Tree, limits: BuildLimits, addons: Mapping[str, Path]) -> Build:
    async with sandbox(plan.files, tree.folder, confined=limits.confined, addons=addons) as box:
        try:
            status, log = await _run(box, plan, limits)
            if status:
                return _failure(status, log, plan, tree)
            return Build(app=await asyncio.to_thread(built_app, box, plan), proxies=dev_proxies(box, plan))
        except Unscorable as end:
            return Build(outcome=end.outcome, log=end.reason)


async def _run(box: Sandbox, plan: BuildPlan, limits: BuildLimits) -> tuple[int, str]:
    async with box.running(f"{plan.tool}.cjs") as process:
        assert process.stdout
        output = asyncio.create_task(_ends_of(process.stdout))
        passed = await within_limits(
            process.wait(), process.pid, box.folder, seconds=limits.seconds, memory_mb=limits.memory_mb
        )
    if passed:
        raise Unscorable(Outcome.BUILD_FAILED, f"the build {passed}")
    return await process.wait(), tidy(await output, str(box.inside))


async def _ends_of(stream: asyncio.StreamReader) -> bytes:
    kept = bytearray()
    with suppress(ConnectionError):
        while chunk := await stream.read(_KEPT_BYTES):
            kept += chunk
            del kept[_KEPT_BYTES:-_KEPT_BYTES]
    return bytes(kept)


def _failure(status: int, log: str, plan: BuildPlan, tree: Tree) -> Build:
    said = _CODE_FRAME.sub("", log)  # the tools' own words, less the source that they quote
    if status in (-signal.SIGKILL, 128 + signal.SIGKILL, -signal.SIGTERM) or _MACHINE.search(said):
        raise HarnessFault(f"the machine stopped a build, or ran out of something (status {status}): {log[-500:]}")
    for name, record in () if _NAMES_A_SOURCE.search(said) else tree.packages.items():
        engines = record.get("engines")
        needed = str(engines.get("node", "")) if isinstance(engines, dict) else ""
        if _BUILD_TOOL.fullmatch(name) and node().is_too_old_for(needed):
            raise HarnessFault(f"{name}@{record['version']} needs Node.js {needed}, and this is {node().version}")
    if _NETWORK.search(said):
        return Build(outcome=Outcome.UNSUPPORTED, log=f"the build needs the network:\n{log}")
    if _NOT_INSTALLED.search(said):
        return Build(outcome=Outcome.UNSUPPORTED, log=f"the build needs a package's install script:\n{log}")
    if plan.skipped and _LACKS_A_FILE.search(said):
        reason = f"the build may need `{plan.skipped[:200]}`, and evalray runs no script"
        return Build(outcome=Outcome.UNSUPPORTED, log=f"{reason}:\n{log}")
    return Build(log=log or f"the build ended with status {status} and no message")
