"""The page asked for a file that is not there."""

from evalray.browser.journal import Journal
from evalray.browser.network import ORIGIN
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.stages.explore.citations import mention

MISSING_ASSET = FindingKind(
    name="missing_asset",
    explanation="A file of the app, or a CDN address, that does not exist",
    hint="Correct the address, or add the file",
    cost=0.2,
    may_follow_missing_script=False,
    hint_in_prompt=False,
    rank=40,
)


def in_journal(journal: Journal, app: App) -> list[Finding]:
    findings = []
    for request in journal.requests.values():
        if request.source == "not_found" and request.kind != "Document":
            file, line = mention(app, request.url.removeprefix(f"{ORIGIN}/"))
            findings.append(
                MISSING_ASSET.finding(request.step, f"{request.url}: {request.detail}", file=file, line=line)
            )
    return findings
