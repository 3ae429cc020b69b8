"""Gives a finding its evidence: a screenshot, an element and a line of the source."""

import re
from collections import Counter

from evalray.browser.journal import Journal, clipped
from evalray.browser.origins import origin
from evalray.core.findings import Finding
from evalray.core.samples import App

_NEVER_SHOWN = re.compile(r"(^|/)(README\.md|package(-lock)?\.json|[^/]*\.config\.\w+)$")


def mention(app: App, text: str) -> tuple[str | None, int | None]:
    """The file and line where the app's source first has this text."""
    wanted = text.encode()
    for path, body in app.source.items():
        if wanted and (at := body.find(wanted)) >= 0:
            return path, body.count(b"\n", 0, at) + 1
    return None, None


def _place_of(app: App, element_id: str | None, label: str | None, detail: str) -> tuple[str, int] | None:
    """Words between tags come first, since "Export" may be anywhere in a project.

    Of several files that have them, it is the one with most of what the finding quotes. A tie cites none.
    """
    patterns = [rf"""id=["']({re.escape(element_id)})["']"""] if element_id else []
    if label:
        patterns += [rf">\s*+({re.escape(label)})\s*+<", rf"(?<!\w)({re.escape(label)})"]
    sources = {path: body for path, body in app.source.items() if not _NEVER_SHOWN.search(path)}
    clues = [text.encode(errors="replace") for text in {label, *re.findall(r'"([^"]+)"', detail)} if text]
    for pattern in patterns:
        searches = ((path, re.search(pattern.encode(errors="replace"), body)) for path, body in sources.items())
        if starts := {path: found.start(1) for path, found in searches if found}:
            counts = Counter({path: sum(clue in sources[path] for clue in clues) for path in starts})
            (path, most), *others = counts.most_common(2)
            if others and others[0][1] == most:
                return None
            return path, sources[path].count(b"\n", 0, starts[path]) + 1
    return None


def with_line(finding: Finding, app: App) -> Finding:
    """Point at the line that has the element's id or its words."""
    named = re.match(r'[\w-]+(?:#([^ ]+)|\.[^ ]+)?(?: "(.*)")?', finding.element or "")
    file, line = finding.file, finding.line
    if named and not line:
        file, line = _place_of(app, named[1], named[2], finding.detail) or (file, line)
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
