"""WebGL refused one of the app's shaders. It throws nothing, and draws nothing with it."""

import re

from evalray.browser.journal import Journal
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.traces import Trace
from evalray.stages.explore.causes import NOTHING_DRAWN
from evalray.stages.explore.citations import mention

BROKEN_SHADER = FindingKind(
    name="broken_shader",
    explanation="A WebGL shader does not compile or link",
    hint="Correct the cited line of the shader. GLSL turns no integer into a float, and needs every name declared",
    cost=0.6,
    rank=15,
)

_ABOUT_A_SHADER = re.compile(r"shader|WebGLProgram|ERROR: \d+:\d+", re.IGNORECASE)


def in_journal(journal: Journal, app: App) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for log in (log for log in journal.logs.values() if log.kind == "shader"):
        message, _, cited = log.text.partition("\n")
        file, line = mention(app, cited)
        # A library builds a shader anew for each set of lights, and the line's number moves.
        findings.setdefault(cited or message, BROKEN_SHADER.finding(log.step, message, file=file, line=line))
    return list(findings.values())


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    return other.kind in NOTHING_DRAWN or (
        other.kind == "uncaught_error" and bool(_ABOUT_A_SHADER.search(other.detail))
    )
