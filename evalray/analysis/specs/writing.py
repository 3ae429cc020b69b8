"""A test's parts, and its text. All that comes from a page or a model goes in through `js` or `comment`."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from evalray.browser.settings import VIEWPORT, BrowserSettings
from evalray.browser.tab import EPOCH_MS
from evalray.core.resources import resource

_HELPER = re.compile(r"^/\*\*.*?\*/\nexport (?:async )?function (\w+).*?^}$", re.M | re.S)
_TEST_MS = 120_000
_ACTION_MS = 10_000


def js(value: object) -> str:
    """A literal. JavaScript ends a line at two more characters than JSON does."""
    return json.dumps(value, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def comment(text: str) -> list[str]:
    return [f"// {line}" for line in textwrap.wrap(" ".join(text.split()), 110)]


def by_selector(selector: str) -> str:
    return f"page.locator({js(selector)})"


@dataclass(frozen=True)
class Statement:
    """One line. `target` is a locator between its two parts, which a trial may replace with one by role or label."""

    start: str
    target: str = ""
    end: str = ""
    wait_ms: int = 0  # page time that passes after it


@dataclass(frozen=True)
class Draft:
    title: str
    about: str
    steps: tuple[Statement, ...] = ()
    ending: tuple[Statement, ...] = ()  # the last is the assertion; without any, there is no test for this
    effect_of: Statement | None = None  # then the assertion is that this changes what the page does
    stricter: Statement | None = None  # the assertion, if the stored app passes the first one
    setup: tuple[Statement, ...] = ()  # before the steps, and never left out
    shrinks: bool = False  # whether a sound app must pass with any of the steps left out
    viewport: tuple[int, int] = VIEWPORT
    fails: bool = True  # on the stored app
    fails_anywhere: bool = False  # or else it must fail at its assertion

    @property
    def short_title(self) -> str:
        return " ".join(self.title.split())[:200]

    @property
    def statements(self) -> tuple[Statement, ...]:
        return *self.setup, *self.steps, *self.ending, *([self.effect_of] if self.effect_of else [])


@dataclass(frozen=True)
class Written:
    text: str
    assertion_line: int


@cache
def _helpers() -> dict[str, str]:
    found = _HELPER.finditer(resource(__name__, "js/helpers.js"))
    return {each[1]: each[0].replace("\nexport ", "\n", 1) for each in found}


def _helpers_for(code: str) -> list[str]:
    needed = {name for name in _helpers() if re.search(rf"(?<![.\w]){name}\(", code)}
    while more := {name for name in _helpers() if any(f"{name}(" in _helpers()[n] for n in needed)} - needed:
        needed |= more
    return [text for name, text in _helpers().items() if name in needed or name == "seedRandom"]


def _lines(statements: Sequence[Statement], names: Mapping[str, str] | None, first: int) -> list[str]:
    lines = []
    for number, each in enumerate(statements, first):
        note = ""
        if each.target and names is None:
            named = f"await {each.target}.normalize().then(String, () => '')"
            note = f"test.info().annotations.push({{ type: '{number}', description: {named} }}); "
        lines.append(f"{note}{each.start}{(names or {}).get(str(number), each.target)}{each.end}")
        lines += [f"await pass(page, {each.wait_ms}, seen);"] if each.wait_ms else []
    return lines


def _body(draft: Draft, names: Mapping[str, str] | None) -> list[str]:
    own = _lines([*draft.setup, *draft.steps, *draft.ending], names, 0)
    if not (act := draft.effect_of):
        return ["const { page, seen } = await open(context, WORLD);", *own]
    [line] = _lines([Statement(act.start, act.target, act.end)], names, len(draft.statements) - 1)
    return [
        "const visit = async (acts) => {",
        "  const { page, seen } = await open(await browser.newContext(), WORLD);",
        *(f"  {each}" for each in own),
        "  return effects(page, seen, 2000, async () => {",
        "    if (!acts) return;",
        f"    {line}",
        "  });",
        "};",
        "const [acted, idle] = [await visit(true), await visit(false)];",
        'expect(acted, "it has an effect").not.toEqual(idle);',
    ]


def write(draft: Draft, settings: BrowserSettings, names: Mapping[str, str] | None, lacking: str = "") -> Written:
    """`names` has the better locators by statement. With None, the test notes them. `lacking` says why it is off."""
    body = _body(draft, names)
    width, height = draft.viewport
    use = f"viewport: {{ width: {width}, height: {height} }}, locale: {js(settings.locale)}"
    time = datetime.fromtimestamp(EPOCH_MS / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    fixture = "browser" if draft.effect_of else "context"
    head = [
        *comment(draft.about),
        *(comment(f"This test is off: {lacking}.") if lacking else []),
        "// It opens Playwright's baseURL, or the address in APP_URL.",
        'import { test, expect } from "@playwright/test";',
        "",
        f"const WORLD = {{ time: {js(time)}, seed: {settings.seed} }};",
        f"test.use({{ {use}, timezoneId: {js(settings.timezone)}, actionTimeout: {_ACTION_MS} }});",
        f"test.setTimeout({_TEST_MS});",
        "",
        f"test{'.fixme' * bool(lacking)}({js(draft.short_title)}, async ({{ {fixture} }}) => {{",
        *(f"  {line}" for line in body),
    ]
    text = "\n\n".join(["\n".join([*head, "});"]), *_helpers_for("\n".join(body))])
    return Written(f"{text}\n", len(head))
