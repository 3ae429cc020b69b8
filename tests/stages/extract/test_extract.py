"""One page in an answer's text."""

import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Answer, App
from evalray.formats import read_responses
from evalray.stages.extract import extract_app


def page(body):
    return f"<!DOCTYPE html>\n<html>\n<head><title>t</title></head>\n<body>\n{body}\n</body>\n</html>\n"


def fenced(code, label="html"):
    return f"```{label}\n{code}```\n"


def extract(text, **fields):
    return extract_app(Answer(text=text, **fields))


def alone(text, cut_off=False):
    return App(files={"index.html": text.encode()}, cut_off=cut_off)


PAGE = page("<p>final</p>\n<script>start()</script>")
DRAFT = page("<p>draft, which is the longer of the two</p>\n<script>draft()</script>")
ABANDONED = DRAFT[: DRAFT.index("()")]
QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)

AROUND = {
    "bare": PAGE,
    "fenced": f"Here:\n\n{fenced(PAGE)}\nEnjoy </html> and `<script>`.",
    "no label": fenced(PAGE, ""),
    "wrong label": fenced(PAGE, "javascript"),
    "label with a name": fenced(PAGE, 'HTML title="app.html"'),
    "tildes": f"~~~html\n{PAGE}~~~",
    "uneven fences": f"````html\n{PAGE}```\nBye",
    "fence in a sentence": f"Sure! {fenced(PAGE)}",
    "fence with no line break": f"```html{PAGE}```",
    "fence never closed": f"```html\n{PAGE}",
    "stray fence first": f"```\nHere it is.\n{PAGE}",
    "inside a Markdown fence": f"````markdown\n# App\n{fenced(PAGE)}````",
    "stop token": f"{PAGE}<|im_end|>",
    "reasoning": f"<think>\n{fenced(DRAFT)}</think>\n{fenced(PAGE)}",
    "reasoning that quotes its mark": f"<think>I end with `</think>`.\n{DRAFT}</think>{PAGE}",
    "closing mark alone": f"Let me see.\n{fenced(DRAFT)}</think>\n{fenced(PAGE)}",
    "closing mark in a draft": f"{ABANDONED}</think>\n{fenced(PAGE)}",
    "reasoning afterwards": f"{fenced(PAGE)}<thinking>\n{fenced(DRAFT)}</thinking>",
    "endless reasoning afterwards": f"{fenced(PAGE)}<think>\n{fenced(DRAFT)}",
    "channels": f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{PAGE}",
    "prose about reasoning": f"It hides <think> blocks:\n{fenced(PAGE)}",
    "two drafts": f"{fenced(DRAFT)}Better:\n{fenced(PAGE)}",
    "two bare drafts": f"{DRAFT}Better:\n{PAGE}",
    "two drafts in one fence": fenced(DRAFT + PAGE),
    "then a cut-off draft": f"{fenced(PAGE)}```html\n{ABANDONED}",
    "after an abandoned draft": f"{fenced(ABANDONED + chr(10))}Again:\n{fenced(PAGE)}",
    "after an unclosed draft": f"```html\n{ABANDONED}\n{fenced(PAGE)}",
    "prose with a doctype": f"Start with <!DOCTYPE html> and a <script> tag.\n{PAGE}",
    "prose with a skeleton": f"I use <!DOCTYPE html><html><head> and <script>.\n{fenced(PAGE)}",
    "line that starts with a tag": f"Notes:\n<script> tags come last.\n{PAGE}",
    "line that starts with a doctype": f"<!DOCTYPE html> comes first.\n{PAGE}",
    "then an example": f"{fenced(PAGE)}Any page, say <html><body><p>x</p></body></html>, can embed it.",
    "then a skeleton": fenced(PAGE) + fenced(page("...")),
    "then a snippet": fenced(PAGE) + fenced('<iframe src="app.html"></iframe>\n') + fenced("go()\n", "js"),
    "then a server": fenced(PAGE) + fenced("from flask import Flask\n", "python"),
    "then a port": fenced(PAGE) + fenced("export default () => <p>final</p>\n", "jsx"),
}


@pytest.mark.parametrize("case", AROUND)
def test_the_page_is_found_byte_for_byte(case):
    assert extract(AROUND[case]) == alone(PAGE)


INSIDE = [
    "<script>const end = '</html>';</script>",
    "<script>const text = `\n```js\nx\n```\n`;</script>",
    "<script>const t = `\n<!DOCTYPE html>\n<html>\n<body><script><\\/script></body>\n</html>`;</script>",
    '<script type="text/markdown">\n```html\n<html><p>x</p></html>\n```\n</script>',
    "<textarea>\n<!DOCTYPE html>\n<html><p>x</p></html>\n```\n</textarea>",
    '<iframe srcdoc="\n<!DOCTYPE html>\n<html><p>x</p></html>"></iframe>',
    "<!--\n```\n</html> -->",
    "<pre>\n```\ncode\n```\n</pre>",
    "<div>\n```python\nx < y\n```\n</div>",
    "<script>text.split('</think>'); const sample = `\n<think>\nhm\n</think>\n`</script>",
    "<p>Models end with </think> and start with\n<think></p>",
    "<script>parse('<boltAction filePath=\"a\">')</script>",
    '<script src="//cdn.test/babel.js"></script><script type="text/babel">f(() => <A/>)</script>',
    "<p>时钟\r\n\0\u2028</p>",
]


@pytest.mark.parametrize("body", INSIDE)
@pytest.mark.parametrize("wrap", [str, fenced, lambda text: f"<think>hm</think>\n{fenced(text)}Done."])
def test_nothing_inside_a_page_ends_it(body, wrap):
    assert extract(wrap(page(body))) == alone(page(body))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Here you go: {PAGE}Enjoy!", PAGE.strip()),
        (f"<answer>{PAGE}</answer>", PAGE),
        (f"{PAGE}<script>late()</script>\nEnjoy!", f"{PAGE}<script>late()</script>"),
        (f"\ufeff<!-- app -->\n{PAGE}", f"\ufeff<!-- app -->\n{PAGE}"),
        (f"```html\n{PAGE.strip()}```", PAGE.strip()),
        (fenced(PAGE).replace("\n", "\r\n"), PAGE.replace("\n", "\r\n")),
        (fenced(PAGE.replace("</html>", "html>")) + "Bye", PAGE.replace("</html>", "html>")),
        ("<!doctype html><title>t</title><p>Short", "<!doctype html><title>t</title><p>Short"),
        (page("\ud83d"), page("\ufffd")),
    ],
)
def test_the_edges_of_a_page(text, expected):
    assert extract(text) == alone(expected)


@pytest.mark.parametrize(
    "fragment", ["<div>\n<button>Go</button>\n</div>\n<script>go()</script>", '<svg><circle r="4"/></svg>']
)
@pytest.mark.parametrize("template", ["{}", "Here:\n{}\nEnjoy!", "Here: {} Enjoy!", "```xml\n{}```"])
def test_a_fragment_gets_a_doctype_and_nothing_else(fragment, template):
    assert extract(template.format(fragment)) == alone(f"<!DOCTYPE html>\n{fragment}")


@pytest.mark.parametrize("stop", ["<title>", "<p>dr", "<scr", "draft(", "</body>"])
@pytest.mark.parametrize("lead", ["", "Here:\n```html\n"])
def test_a_cut_off_page_is_kept_and_flagged(lead, stop):
    cut = DRAFT[: DRAFT.index(stop) + len(stop)]
    assert extract(lead + cut) == alone(cut, cut_off=True)


def test_the_finish_reason_flags_a_page_too():
    assert extract(PAGE, finish_reason="length") == alone(PAGE, cut_off=True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I can't help with that.",
        "A page starts with <!DOCTYPE html> and `<html><head>`, but I won't write one.",
        "Sorry.\n<canvas> is what you need.",
        f"<think>\n{fenced(PAGE)}",
        f"Okay.\n<think>\n{fenced(PAGE)}",
        f"<think>{PAGE}</think>\n",
        f"{fenced(PAGE)}</think>\nI give up.",
        "```html\nYour page goes here\n```",
        fenced("print(1)\n", "python"),
        fenced("p { color: red }\n", "css"),
    ],
)
def test_no_app(text):
    with pytest.raises(Unscorable) as raised:
        extract(text, reasoning=PAGE, finish_reason="length")
    assert raised.value.outcome is Outcome.NO_APP


def result(text):
    try:
        return extract(text)
    except Unscorable as error:
        return error.outcome


PIECES = [
    *("```", "```html\n", "```js\n", "```css\n", "\n```\n", "\n", " ", "a", '"', "<", ">", "<!--", "-->"),
    *(
        "<!DOCTYPE html>",
        "<html>",
        "</html>",
        "<body>",
        "</body>",
        "<div>",
        "</div>",
        "<script>",
        "</script>",
    ),
    *(
        "<think>",
        "</think>",
        "app.js\n",
        '<script src="app.js">',
        '<boltAction filePath="../a.html">',
        "\ud800",
    ),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@QUICK
@given(SOUP)
def test_any_text_gives_an_app_or_no_app(text):
    app = result(text)
    assert app is Outcome.NO_APP or (app.files[app.entry].strip() and not any(".." in p for p in app.files))


@QUICK
@given(SOUP.filter(lambda text: "</think>" not in text))
def test_reasoning_never_changes_the_app(reasoning):
    assert extract(f"<think>{reasoning}</think>\n{fenced(PAGE)}") == alone(PAGE)


@QUICK
@given(SOUP.filter(lambda text: "script" not in text and "\ud800" not in text))
def test_a_script_can_hold_anything(code):
    # Outside a comment, a fence that starts a line is no JavaScript: there the page goes on in another block.
    for script in (f"/*\n{code}*/", code.replace("\n`", "\n `")):
        text = page(f"<script>{script}</script>")
        assert extract(fenced(text)) == alone(text)


@pytest.mark.parametrize("lead", ["", "```html\n<html><body>"])
@pytest.mark.parametrize(
    "unit", ["`", "<", " ", "\n", "<a '", "<!--", "</think>", "```html\n<script>\n```\n", '<file path="a.b', '{"a":']
)
def test_a_degenerate_answer_takes_linear_time(lead, unit):
    started = time.process_time()
    result(lead + unit * (100_000 // len(unit)))
    assert time.process_time() - started < 2


def test_real_answers(shared_data):
    outcomes = Counter()
    for name in ("interactscience", "htmlbench/responses.jsonl", "bolt"):
        for response in read_responses(str(shared_data / name)):
            app = result(response.answer.text)
            if isinstance(app, App):
                text = app.files["index.html"].decode()
                assert text.lstrip().startswith(("<!DOCTYPE", "<html")) and "```" not in text
                assert app.cut_off or text in response.answer.text.rpartition("</think>")[2]
                app = "cut off" if app.cut_off else "whole"
            outcomes[app] += 1
    assert outcomes == {"whole": 176 + 36, "cut off": 20, Outcome.NO_APP: 4, Outcome.UNSUPPORTED: 20}
