"""What each finding's test asserts."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evalray.analysis.specs import steps
from evalray.analysis.specs.writing import Draft, Statement, by_selector, comment, js
from evalray.analysis.story import Row
from evalray.browser.network import ORIGIN
from evalray.browser.settings import VIEWPORT
from evalray.core.reproductions import Expectation, Reproduction

_SIZE = re.compile(r"(\d+)x(\d+)")
_BAD_VALUE = re.compile(r"NaN|undefined|null|\[object Object]|Invalid Date|Infinity|\$\{")
_ERROR_NAME = re.compile(r"^(Uncaught )?(\(in promise\) )?(\w*(Error|Exception): )?")
_SHADER_PLACE = re.compile(r"^[^:]*: (ERROR: \d+:\d+: *)?")
_QUOTED = re.compile(r'"(.+?)…?"')
_OF_LAYOUT = ("clipped_text", "offscreen_content", "overlapping_text")
_INVISIBLE = ("empty_canvas", "empty_scene", "invisible_text", "invisible_lines", "unrevealed_content")
# With a step left out, a sound app could fail the tests of these too.
_NEED_THEIR_STEPS = (
    "frozen",
    "still_scene",
    "blocked_control",
    "unsized_canvas",
    "growing_layout",
    *_INVISIBLE,
    *_OF_LAYOUT,
)
_UNDOES = re.compile(
    r"reset|restart|clear|undo|redo|stop|pause|cancel|back|prev|重置|清空|撤销|停|取消|返回|上一", re.I
)


def of_finding(finding: Row, trace: Mapping[int, Row]) -> Draft:
    kind, element, detail = finding["kind"], finding["element"], finding["detail"]
    about = " ".join(filter(None, [f"{kind}:", element and f"{element}:", detail]))
    if finding.get("reproduction"):
        return _of_law(about, Reproduction.model_validate_json(finding["reproduction"]))
    route, step = steps.route_to(finding["step"], trace), trace.get(finding["step"], {})
    size = _SIZE.fullmatch(step["detail"] or "") if step.get("action") == "resize" else None
    viewport = (int(size[1]), int(size[2])) if size else VIEWPORT
    draft = Draft(f"no {kind}: {element or detail}", about, tuple(steps.of_walk(route)), viewport=viewport)
    if step.get("episode") == "end":  # it hung or crashed, and what led to that is not stored
        return draft
    if kind in ("dead_keys", "unplayable"):
        return replace(draft, effect_of=Statement("await steer(page);"))
    if kind in ("dead_control", "stuck_screen"):
        return _of_control(draft, finding, route)
    if kind == "broken_shader":
        draft = replace(draft, setup=(Statement("await watchShaders(page, seen);"),))
    assertion = _of_layout(kind, detail) if kind in _OF_LAYOUT else _assertion(kind, detail, steps.by_name(element))
    return replace(draft, ending=(assertion,) if assertion else (), shrinks=kind not in _NEED_THEIR_STEPS)


def _of_control(draft: Draft, finding: Row, route: list[Row]) -> Draft:
    """The steps before it stay if a sound control could need them: to have a form to send, or something to undo."""
    act = steps.of_move(route[-1]) if route and route[-1]["target"] == finding["element"] else None
    if not act or not act.target:
        return draft
    if finding["kind"] == "stuck_screen":
        return replace(draft, ending=(Statement("await expect(", act.target, ").toBeHidden();"),))
    ready = steps.on(act.target, "hover({ force: true })"), steps.on(act.target, "focus()", 500)
    shrinks = not _UNDOES.search(finding["element"]) and not any(step["action"] == "fill" for step in route)
    return replace(draft, steps=tuple(steps.of_walk(route[:-1])), ending=ready, effect_of=act, shrinks=shrinks)


def _of_layout(kind: str, detail: str) -> Statement | None:
    texts = [
        f"page.getByText({js(words)}).or(page.getByPlaceholder({js(words)})).filter({{ visible: true }}).first()"
        for words in _QUOTED.findall(detail)
    ]
    if not texts:
        return None
    if kind != "overlapping_text":
        return Statement("expect(await isCutOff(", texts[0], ")).toBe(false);")
    if detail.endswith("which is fixed over it"):
        return steps.on(texts[0], "hover({ trial: true })")
    return Statement("expect(await overlap(", texts[0], f", {texts[-1]})).toBe(false);")


def _assertion(kind: str, detail: str, every: str | None) -> Statement | None:
    """`every` finds all elements with the name of the finding's."""
    first = f"{every}.filter({{ visible: true }}).first()"
    if kind == "uncaught_error":
        message = _ERROR_NAME.sub("", detail.partition("\n")[0]).removesuffix("…")
        return Statement(f'expect(seen.errors.join("\\n")).not.toContain({js(message)});') if message else None
    if kind == "broken_shader":  # not just any error, since a library compiles some to learn the device's limits
        message = _SHADER_PLACE.sub("", detail).removesuffix("…")
        return Statement(f"expect(await page.evaluate(() => window.shaderErrors.join())).not.toContain({js(message)});")
    if kind == "missing_asset":
        return Statement(
            f"expect(seen.missing.join()).not.toContain({js(detail.split(': ')[0].removeprefix(ORIGIN))});"
        )
    if kind == "bad_value" and (value := _BAD_VALUE.search(detail)):
        lacks = f".not.toMatch(/(?<![a-z]){_pattern(value[0].lower())}(?![a-z])/);"
        if (every or "").startswith('page.locator("canvas'):
            return Statement(f"expect(await drawn(page)){lacks}")
        if not every:
            return Statement(f"expect(await shown({by_selector('body')})){lacks}")
        return Statement("expect(await shown(", every, f")){lacks}")
    if kind in ("raw_markup", "library_error") and (quoted := _QUOTED.search(detail)):
        return Statement(f'expect(await shown(page.locator("body"))).not.toContain({js(quoted[1].lower())});')
    if every and kind in _INVISIBLE:
        return Statement("expect(await leavesTrace(", f"{every}.first()", ")).toBe(true);")
    of_element = {
        "blocked_control": Statement("await ", first, ".click({ trial: true });"),
        "broken_link": Statement("expect(await brokenAmong(", every or "", ")).toEqual([]);"),
        "growing_layout": Statement("expect(await keepsGrowing(", first, ")).toBe(false);"),
        "unsized_canvas": Statement(f'await expect({first}).not.toHaveJSProperty("width", 300);'),
    }
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    of_page = {
        "overflow": f"expect(await page.evaluate(() => {overflow})).toBeLessThanOrEqual(4);",
        "blank_page": 'expect(await leavesTrace(page.locator("body"))).toBe(true);',
        "login_wall": 'await expect(page.locator("input[type=password]:visible")).toHaveCount(0);',
        "frozen": "expect(await asksForFrames(page)).toBe(true);",
        "still_scene": 'expect(await moves(page.locator("canvas").first(), 3000)).toBe(true);',
    }
    return Statement(of_page[kind]) if kind in of_page else of_element.get(kind) if every else None


def _of_law(about: str, reproduction: Reproduction) -> Draft:
    """Its steps are the fewest already."""
    expectation = reproduction.expectation
    taken = [steps.of_law(step) for step in reproduction.steps]
    if expectation.that in ("looks", "changed"):
        earlier = Statement(f"const earlier = await state({by_selector(expectation.selector)});")
        taken.insert(int(expectation.number or 0), [earlier])
    watcher = {"loops": "watchLoops", "draws": "watchTexts"}.get(expectation.that)
    setup = (Statement(f"await {watcher}(page, seen);"),) if watcher else ()
    flat, ending = tuple(each for some in taken for each in some), (Statement(_expected(expectation)),)
    stricter = None
    if expectation.that == "shows":  # the text may still be in the field that it was typed into
        place, text = by_selector(expectation.selector), js(expectation.text or "")
        stricter = Statement(
            f"await expect({place}).toContainText({text}, {{ useInnerText: true, ignoreCase: true }});"
        )
    return Draft(reproduction.expected, about, flat, ending, stricter=stricter, setup=setup)


def _expected(expectation: Expectation) -> str:
    place, number = by_selector(expectation.selector), expectation.number or 0
    text = js(" ".join((expectation.text or "").lower().split()))
    way = '.not.toBe("none")' if expectation.text == "either" else f".toBe({text})"
    return {
        "shows": f"expect(await shown({place})).toContain({text});",
        "lacks": f"expect(await shown({place})).not.toContain({text});",
        "count": f"await expect({place}.filter({{ visible: true }})).toHaveCount({number:g});",
        "looks": f"expect(await state({place})).toEqual(earlier);",
        "changed": f"expect(await state({place})).not.toEqual(earlier);",
        "still": f"expect(await moves({place}, {number:g})).toBe(false);",
        "moves": f"expect(await moves({place}, {number:g})).toBe(true);",
        "ordered": f"expect(await order({place})){way};",
        "total": f"expect((await numbers({place})).reduce((a, b) => a + b, 0)).toBeCloseTo({number:g}, -0.5);",
        "draws": f"expect(await page.evaluate(() => window.drawnTexts?.join(' ').toLowerCase())).toContain({text});",
        "says": f"expect(seen.said.at(-1)?.toLowerCase()).toContain({text});",
        "loops": f"expect(await page.evaluate(() => window.waitingLoops.size)).toBeLessThanOrEqual({number:g});",
    }[expectation.that]


def of_written_test(episode: Row, requirement: str) -> Draft:
    """A step that only a judge can rule on becomes a comment."""
    statements: list[Statement] = []
    performed = json.loads(episode["test"]).get("performed", [])
    for step in performed:
        if (written := _of_performed(step)) is None:
            return Draft(requirement, requirement, tuple(statements))
        statements += written
    decided = episode["ended"] == "passed" or episode["answer"] in ("not met", "missing")
    if not decided or not any(step["do"] == "expect" or step.get("problem") for step in performed):
        return Draft(requirement, requirement, tuple(statements))
    fails = episode["ended"] != "passed"
    return Draft(requirement, requirement, ending=tuple(statements), fails=fails, fails_anywhere=True)


def _of_performed(step: Mapping[str, Any]) -> list[Statement] | None:
    given = step.get("given", {})
    element = step.get("element") or given.get("element")
    target = steps.by_element(element if isinstance(element, dict) else {"name": element}) if element else None
    if step["do"] == "look":
        return [Statement(line) for line in comment(f"A judge was asked whether: {given.get('expected')}")]
    if step["do"] != "expect":
        return steps.of_action(step["do"], target, step.get("onto") and steps.by_element(step["onto"]), given)
    text = f"expect(await described({target or by_selector('body')}))"
    shows, lacks = (list(filter(None, map(_whole_words, given.get(name, ())))) for name in ("shows", "lacks"))
    if shows and given.get("in_order"):
        shows = [".*".join(shows)]
    return [
        *(Statement(f"{text}.toMatch(/{each}/);") for each in shows),
        *(Statement(f"{text}.not.toMatch(/{each}/);") for each in lacks),
    ]


def _whole_words(text: str) -> str:
    """A pattern in which "paid" is not in "unpaid", nor "8" in "18"."""
    words = text.replace("|", " ").lower().split() or [""]
    edges = ["\\b" * (each.isascii() and each.isalnum()) for each in (words[0][:1], words[-1][-1:])]
    return edges[0] + r"\s*".join(map(_pattern, words)) + edges[1]


def _pattern(text: str) -> str:
    """For the inside of a JavaScript regular expression. `text` has no line break."""
    return re.sub(r"[\\^$.*+?()[\]{}/]", r"\\\g<0>", text)
