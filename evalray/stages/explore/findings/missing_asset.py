"""The page asked for a file that is not there."""

from collections import defaultdict
from urllib.parse import urlsplit

from evalray.browser.journal import Journal
from evalray.browser.network import ORIGIN
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.traces import Request, Trace
from evalray.stages.explore.causes import declares, follows_failed_start, missing_name
from evalray.stages.explore.citations import mention
from evalray.stages.explore.sight import as_seen

MISSING_ASSET = FindingKind(
    name="missing_asset",
    explanation="A file or a CDN address that does not exist, or a picture from a closed host or a bad `data:` address",
    hint="Correct the address, or add the file",
    cost=0.2,
    may_follow_missing_script=False,
    hint_in_prompt=False,
    rank=40,
)

in_sight = as_seen


def in_journal(journal: Journal, app: App) -> list[Finding]:
    """Pictures that one outside host lacks for one reason are one fault."""
    groups: dict[object, list[Request]] = defaultdict(list)
    for request in sorted(journal.requests.values(), key=lambda request: (request.step, request.url)):
        if request.source == "not_found" and request.kind != "Document" and not journal.was_typed(request.url):
            alike = request.kind == "Image" and not request.url.startswith(ORIGIN)
            groups[(urlsplit(request.url).netloc, request.detail) if alike else request.url].append(request)
    findings = []
    for first, *others in groups.values():
        file, line = mention(app, first.url.removeprefix(f"{ORIGIN}/"))
        detail = f"{first.url}: {first.detail}" + (f" ({len(others)} more like it)" if others else "")
        findings.append(MISSING_ASSET.finding(first.step, detail, file=file, line=line))
    return findings


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    request = next((request for request in trace.requests if cause.detail.startswith(f"{request.url}: ")), None)
    if request and other.kind == "unapplied_styles":
        return request.kind == "Stylesheet" or "tailwind" in request.url
    if not request or request.kind != "Script":
        return False
    is_own = request.url.startswith(ORIGIN)
    if other.kind == "uncaught_error":
        # A library's global is named after it, or is as short as `$`.
        name = missing_name(other) or other.detail.partition(" is not a ")[0].rpartition(".")[2]
        is_its_name = name.lower() in request.url.lower() or (bool(missing_name(other)) and (is_own or len(name) < 3))
        return bool(name) and is_its_name and not declares(app, name)
    if is_own and other.kind == "dead_control" and "its handler" not in other.detail:
        return True
    return (is_own or not trace.measurements.get("controls_working")) and follows_failed_start(other, trace, app)
