"""`evalray mcp`: `evalray check` as tools for a coding agent, over stdio."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from evalray.analysis.checking import Checker
from evalray.analysis.rechecking import fate, is_same
from evalray.analysis.story import Row, Story
from evalray.analysis.story_json import step_text, story_json
from evalray.cli.output import printable
from evalray.core.outcomes import HarnessFault, UsageError

_LISTED = 8  # findings in a reply
_WIDTH = 200
_STEPS = 4
_REASON_LINES, _TRACEBACK_LINES = 20, 4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for check")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="an origin to reach, whose data is yours to change",
    )


def command(overrides: list[str], allow: list[str]) -> int:
    asyncio.run(_serve(Checker(overrides, allow)))
    return 0


async def _serve(checker: Checker) -> None:
    server, tools = MCPServer("evalray", version=version("evalray"), log_level="WARNING"), _Tools(checker)
    for tool in (tools.check, tools.replay, tools.screenshot):
        server.add_tool(tool, structured_output=False)
    try:
        await server.run_stdio_async()
    finally:
        await checker.close()


@dataclass(frozen=True)
class _Reported:
    target: str
    prompt: str | None
    finding: Row


class _Tools:
    """Their docstrings are what the agent reads. A finding keeps its number for as long as the server runs."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._reported: list[_Reported] = []
        self._steps: list[Row] = []  # of the last check

    async def check(self, target: str, prompt: str | None = None) -> str:
        """Use a web app in a browser as a person would, and list its faults with steps and source lines.

        target: the path of an .html file or of a project's folder, or the address of a local server.
            At an address the check changes the app's data, since it presses every button.
        prompt: what the app was asked to be.
        """
        story, findings = await self._check(target, prompt)
        return "\n".join([*_outcome(story), *self._listed(target, prompt, findings, "No findings.")])

    async def replay(self, finding: int) -> str:
        """After an edit, use the app again and say whether a finding is fixed, and whether there are new ones.

        finding: its number, as `check` gave it.
        """
        if not 1 <= finding <= len(self._reported):
            raise ToolError(f"There is no finding {finding}. Take a number from the reply of `check`.")
        then = self._reported[finding - 1]
        story, findings = await self._check(then.target, then.prompt)
        status, step = fate(then.finding, story)
        where = "its last step could not be made, so nothing shows that it works" if step is None else f"step {step}"
        shown = [row for row in findings if is_same(then.finding, row) or self._known_number(then.target, row) is None]
        rest = self._listed(then.target, then.prompt, shown, "No new findings.")
        return "\n".join([f"Finding {finding} is {status}: {where}.", *_outcome(story), *rest])

    async def screenshot(self, step: int = 0) -> list[str | Image]:
        """See the page after a step of the last check or replay. Step 0 is the page as it loads."""
        if not 0 <= step < len(self._steps):
            raise ToolError(f"There is no step {step}: the last check made {len(self._steps)}, numbered from 0.")
        if not (shown := next((row for row in self._steps[step::-1] if row["screenshot"]), None)):
            raise ToolError(f"No picture was taken up to step {step}.")
        earlier = "" if shown["step"] == step else f"Step {step} has no picture. The last before it: "
        with _as_tool_errors():
            picture = Image(data=self._checker.screenshot(shown["screenshot"]), format="jpeg")
        return [_line(f"{earlier}step {shown['step']}, {step_text(shown)}"), picture]

    async def _check(self, target: str, prompt: str | None) -> tuple[Story, list[Row]]:
        with _as_tool_errors():
            story = await self._checker(target, prompt)
        if story.sample["outcome"] == "harness_fault":
            raise ToolError(f"evalray failed, through no fault of the app: {story.sample['reason'][-1000:]}")
        self._steps = story.details["steps"]
        return story, story_json(story, lambda digest, step: None)["findings"]

    def _known_number(self, target: str, finding: Row) -> int | None:
        for number, known in enumerate(self._reported, 1):
            alike = known.target == target and known.finding["detail"] == finding["detail"]
            if alike and is_same(known.finding, finding):
                return number
        return None

    def _listed(self, target: str, prompt: str | None, findings: Sequence[Row], if_none: str) -> Iterator[str]:
        for place, finding in enumerate(findings):
            if (number := self._known_number(target, finding)) is None:
                self._reported.append(_Reported(target, prompt, finding))
                number = len(self._reported)
            if place < _LISTED:
                yield from _finding(number, finding)
        if len(findings) > _LISTED:
            yield f"… and {len(findings) - _LISTED} more. Fix these, and check again."
        elif not findings:
            yield if_none


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    """The SDK withholds the message of any other exception."""
    try:
        yield
    except (UsageError, HarnessFault) as error:
        raise ToolError(str(error)) from None


def _line(text: str) -> str:
    """On one line, so that a page's text cannot pass for ours."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= _WIDTH else f"{line[:_WIDTH]}…"


def _outcome(story: Story) -> Iterator[str]:
    sample = story.sample
    score = "no score" if sample["score"] is None else f"{sample['score']:.1f} of 100"
    yield f"{sample['outcome']}: {score}, after {len(story.details['steps'])} steps."
    yield from (f"  | {_line(line)}" for line in (sample["reason"] or "").splitlines()[-_REASON_LINES:])
    failed = [check for check in story.details["checks"] if not check["passed"]]
    for check in failed[:_LISTED]:
        yield _line(
            f"Failed: {check['name'] or check['check_id']}: expected {check['expected']}, found {check['found']}"
        )
    unmet = [ruling for ruling in story.details["rulings"] if ruling["value"] not in (1, None)]
    yield from (_line(f"Not met: {ruling['criterion']}: {ruling['reason']}") for ruling in unmet[:_LISTED])


def _finding(number: int, finding: Row) -> Iterator[str]:
    element = f" on {finding['element']}" if finding["element"] else ""
    minor = " (minor)" * finding["minor"]
    yield _line(f"{number}. {finding['kind']}{minor} at step {finding['step']}{element}: {finding['detail']}")
    if finding["line"]:
        yield "   " + _line(f"{finding['file']}:{finding['line']}  {finding['source'] or ''}")
    if not finding["minor"]:
        yield "   steps: " + _line(" → ".join(map(step_text, finding["steps"][-_STEPS:])))
        yield from (f"   | {_line(line)}" for line in (finding["traceback"] or "").splitlines()[:_TRACEBACK_LINES])
        yield f"   fix: {finding['hint']}"
