"""What `evalray doctor` says about the tools of a build."""

import asyncio
from typing import Literal

from evalray.core.outcomes import HarnessFault
from evalray.sandbox.runtime import node
from evalray.sandbox.sandbox import require_sandbox
from evalray.stages.build.builder import Builder

Line = tuple[str, Literal["ok", "note", "FAIL"], str]
_CURRENT_TOOLS = "^20.19.0 || >=22.12.0"  # what Vite 7 and 8 ask for


async def examine_tools(builder: Builder) -> list[Line]:
    """Plain pages need no sandbox, so the lack of one is only a note."""
    try:
        found = await asyncio.to_thread(node)
    except HarnessFault as fault:
        return [("Node.js", "FAIL", str(fault))]
    lines: list[Line] = [("Node.js", "ok", f"{found.path} {found.version}")]
    if found.is_too_old_for(_CURRENT_TOOLS):
        lines = [("Node.js", "note", f"{found.version} is too old for Vite 7 and Next.js 16. Install 22.12 or later.")]
    if not builder.sandbox:
        return [*lines, ("bubblewrap", "note", "not used, so a project's build can reach your files and network")]
    try:
        await asyncio.to_thread(require_sandbox)
    except HarnessFault as fault:
        return [*lines, ("bubblewrap", "note", f"only plain pages can be run: {fault}")]
    return [*lines, ("bubblewrap", "ok", "confines builds")]
