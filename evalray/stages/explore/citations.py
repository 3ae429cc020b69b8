"""Gives a finding its evidence: a screenshot, an element and a line of the source."""

import re

from evalray.browser.journal import Journal, clipped
from evalray.browser.origins import origin
from evalray.core.findings import Finding
from evalray.core.samples import App


def mention(app: App, text: str) -> tuple[str | None, int | None]:
    """The file and line where the app's source first has this text."""
    wanted = text.encode()
    for path, body in app.source.items():
        if wanted and (at := body.find(wanted)) >= 0:
            return path, body.count(b"\n", 0, at) + 1
    return None, None


def with_line(finding: Finding, app: App) -> Finding:
    """Point at the line that has the element's id or its words."""
    named = re.match(r'[\w-]+(?:#([^ ]+)|\.[^ ]+)?(?: "(.*)")?', finding.element or "")
    clues = (
        [f'id="{named[1]}"', f"id='{named[1]}'", f">{named[2]}<", named[2] or ""] if named and not finding.line else []
    )
    file, line = next((place for clue in clues if (place := mention(app, clue))[0]), (finding.file, finding.line))
    element = finding.element and clipped(finding.element, 300)
    return finding.model_copy(
        update={"file": file, "line": line, "element": element, "detail": clipped(finding.detail)}
    )


def with_evidence(finding: Finding, journal: Journal, app: App) -> Finding:
    """Add the step's screenshot and element, and the text of the cited line."""
    step = journal.steps[min(finding.step, len(journal.steps) - 1)]
    shown = next((earlier for earlier in journal.steps[step.step :: -1] if earlier.screenshot), step)
    file, line = finding.file, finding.line
    if file in app.maps and line:
        file, line = origin(app, file, line) or (None, None)
    lines = app.source.get(file or "", b"").splitlines()
    source = lines[line - 1] if line and line <= len(lines) else None
    return finding.model_copy(
        update={
            "step": step.step,
            "file": file,
            "line": line,
            "element": finding.element or step.target,
            "screenshot": finding.screenshot or shown.screenshot,
            "source": clipped(source.decode(errors="replace").strip(), 300) if source else None,
        }
    )
