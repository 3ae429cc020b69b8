"""Runs a task's Playwright tests on the app, and writes each one's result as a check's."""

import base64
import io
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

from evalray.browser import scripts
from evalray.browser.cdp import Json
from evalray.browser.journal import Journal, clipped
from evalray.browser.network import ORIGIN, Network, address_of, home_of
from evalray.browser.spec_runner import Begun, Ended, Message, Requested, RunnerStopped
from evalray.browser.tab import Tab
from evalray.core.checks import TEST_FAULT, Check, SpecFile, SpecTest
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.tasks import Task
from evalray.core.traces import CheckResult

_FONTS = ("/etc/fonts", "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig")
_MAX_PICTURE_SIDE = 8192
# Each is anchored where only Playwright or Node.js can put it: a page's own error comes after the name of a call.
_TESTS_OWN = re.compile(
    r"""(?:Error:\ )?(?:
        A\ snapshot\ doesn't\ exist
      | expect\(\w+\)\.(?:not\.)?toHaveScreenshot\(expected\)(?:\ failed)?\s+(?:A\ snapshot\ doesn't\ exist)
      | Screenshot\ name\ .*\ must\ have
      | (?:browserType\.\w+|apiRequestContext\.\w+):
      | Cannot\ find\ (?:module|package)
      | E(?:NOENT|ROFS|ACCES):
      | (?:locator|page|frame)\.(?!\$*eval|waitForFunction)\w+:\ (?:Unexpected\ token|Unknown\ engine)
    )""",
    re.VERBOSE,
)
# These are the test's only if they arose on a line of its own: it may also throw what the page threw.
_MISTAKE = re.compile(
    r"""ReferenceError:
    | TypeError:\ .{0,200}expect\)?\(\.\.\.\)[\w.]+\ is\ not\ a\ function
    | TypeError:\ (?:page|context|browser)(?:\.\w+(?:\(\.\.\.\))?)*(?<!evaluate\(\.\.\.\))\.\w+\ is\ not\ a\ function
    """,
    re.VERBOSE,
)
_TAKES_THE_CONTEXT = re.compile(rb"[{,]\s*context\s*[,}:]")
_CALL = re.compile(r"(?:\w*Error: )?(?:expect\(\w+\)|locator|page|frame)\.((?:not\.)?\w+)")


class _Relay:
    """The `Requester` of a browser that is in the sandbox."""

    def __init__(self, tab: Tab) -> None:
        self.listeners: dict[str, Any] = {}
        self.failure: Exception | None = None
        self._runner = tab.visit.browser.spec_runner

    def send(self, method: str, **params: object) -> None:
        self._runner.send({"kind": "protocol", "method": method, "params": params})

    def fail(self, failure: Exception) -> None:
        self.failure = self.failure or failure


async def run_specs(tab: Tab, task: Task) -> list[CheckResult]:
    """A test with no verdict has no result, and a log line that says why."""
    if not task.spec:
        return []
    run = _SpecRun(tab, task, task.spec)
    for name, fault in task.spec.faults.items():
        tab.visit.journal.log(TEST_FAULT, f"{name}: {fault}")
    while run.left:
        await run.run_left()
    return run.results


async def run_one(tab: Tab, spec: SpecFile, title: str) -> Ended:
    """How the file's test of this title ends."""
    run = _SpecRun(tab, Task(id=title, checks=(Check(id=title, test=SpecTest(titles=(title,))),)), spec)
    while run.left:
        await run.run_left()
    return run.endings[0]


class _SpecRun:
    def __init__(self, tab: Tab, task: Task, spec: SpecFile) -> None:
        self.left = {check.test.titles: check for check in task.checks if check.test}
        self.results: list[CheckResult] = []
        self.endings: list[Ended] = []
        self._tab, self._spec = tab, spec
        self._journal = tab.visit.journal
        self._running: tuple[str, ...] | None = None
        # What a test asks for in vain is no finding of the app's, so its requests have a journal of their own.
        self._requests = Journal()
        self._relay = _Relay(tab)
        self._network = Network(self._relay, tab.visit.app, tab.visit.assets, self._requests, tab.visit.server)

    async def run_left(self) -> None:
        """Until all have a result, or one stops the runner."""
        browser = self._tab.visit.browser
        use = {
            "baseURL": f"{ORIGIN}/",
            "locale": browser.settings.locale,
            "timezoneId": browser.settings.timezone,
            "reuseContext": browser.settings.clock == "virtual",  # or the last test's page would run on
        }
        program = Path(browser.executable.path).resolve()
        shown = (*_FONTS, *_paths_of(program))
        await browser.spec_runner.start(self._tab.visit.assets, confined=self._spec.sandbox, use=use, shown=shown)
        if server := self._tab.visit.server:
            await server.reset()
        self._running, is_fresh = None, not browser.spec_runner.jobs
        try:
            await browser.spec_runner.job(self._job(program), self._hear, lambda: self._network.busy)
            unrun, reason = list(self.left), "its file does not load in the same way each time"
        except RunnerStopped as stop:
            if stop.cause != "test":
                outcome = Outcome.APP_HUNG if stop.cause == "hang" else Outcome.APP_CRASHED
                raise Unscorable(outcome, f"{stop}, in a Playwright test") from stop
            if not is_fresh:  # what another file or app left in it may be to blame
                return
            unrun, reason = [each for each in self.left if each == self._running] or list(self.left), str(stop)
        finally:
            await self._network.quiet()
        for titles in unrun:
            self._end(Ended(titles=titles, status="invalid", error=reason))

    def _job(self, program: Path) -> Json:
        browser, app, config = self._tab.visit.browser, self._tab.visit.app, self._tab.runtime_config
        return {
            "kind": "run",
            **self._spec.packed(),
            "wanted": list(self.left),
            "task": self._spec.path.rpartition(".spec.")[0],
            "home": home_of(app),
            "pages": [address_of(path) for path in app.files if path.endswith(".html")],
            "script": scripts.for_tests(config),
            "virtual": config["virtual"],
            "epoch": config["epoch"],
            # A server's cookies would last, and a test that takes the context expects it to have no page yet.
            "reuses": not config["server"] and not any(map(_TAKES_THE_CONTEXT.search, self._spec.files.values())),
            "launch": {
                "executablePath": str(program),
                "chromiumSandbox": browser.sandboxed and (self._spec.sandbox or os.geteuid() != 0),  # root has none
                "args": browser.page_flags,
            },
        }

    def _hear(self, message: Message) -> None:
        if self._relay.failure:
            raise self._relay.failure
        if isinstance(message, Requested):
            self._relay.listeners["Fetch.requestPaused"](message.model_dump())
        elif isinstance(message, Begun):
            self._running = message.titles
            self._journal.acting_on = clipped(message.titles[-1], 300) if message.titles else None
        elif isinstance(message, Ended):
            self._end(message)

    def _end(self, ended: Ended) -> None:
        if not (check := self.left.pop(ended.titles, None)):
            return
        self.endings.append(ended)
        for request in self._requests.requests.values():
            if not request.url.startswith(f"{ORIGIN}/") and request.kind != "Document":
                self._journal.request(request.url, request.kind, request.status, request.source, request.detail)
        self._journal.real_time.update(clipped(flag, 20) for flag in ended.real_time)
        self._journal.real_time.update(self._requests.real_time)
        is_the_tests = _TESTS_OWN.match(ended.error) or (ended.line and _MISTAKE.match(ended.error))
        if ended.status in ("skipped", "invalid") or is_the_tests:
            reason = "it is skipped" if ended.status == "skipped" else " ".join(ended.error.split())
            self._journal.log(TEST_FAULT, f"{check.id}: {clipped(reason, 300)}")
        else:
            self.results.append(self._result(check, ended))

    def _result(self, check: Check, ended: Ended) -> CheckResult:
        passed, picture = ended.status == "passed", _picture(ended.screenshot)
        step = self._journal.add(
            episode=check.id,
            action="test",
            detail=ended.status,
            time_ms=0,
            screenshot=self._journal.keep(picture) if picture else None,
            dom=self._journal.keep(clipped(ended.dom, 1 << 21).encode()) if ended.dom else None,
        )
        result = CheckResult(check_id=check.id, name=check.name, weight=check.weight, passed=passed, step=step.step)
        if passed:
            return result
        line, call = self._spec.line(ended.line), _CALL.match(ended.error)
        error = ended.error if ended.after is None else f'It did not run, since "{ended.after}" failed. {ended.error}'
        failure = {
            "action": call and call[1],
            "expected": clipped(f"line {ended.line}: {line}") if line else "the test passes",
            "found": clipped(re.sub(r"\n\s*\n", "\n", error).strip(), 1000),
            "screenshot": step.screenshot,
        }
        return result.model_copy(update=failure)


def _paths_of(program: Path) -> tuple[str, ...]:
    """Its folder is shown to the tests only if that is the browser's own. A script that starts it can lie anywhere."""
    if program.is_relative_to("/usr/bin"):
        return ()
    return (str(program.parent if any(program.parent.glob("*.pak")) else program),)


def _picture(encoded: str | None) -> bytes | None:
    """Only a whole JPEG file of a screen's size is kept, since judges and the viewer will open it."""
    with suppress(ValueError, OSError, Image.DecompressionBombError):
        data = base64.b64decode(encoded or "")
        with Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
            if max(image.size) <= _MAX_PICTURE_SIDE:
                image.load()
                return data
    return None
