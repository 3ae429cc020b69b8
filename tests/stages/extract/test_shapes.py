"""The shapes in which agents, servers and benchmarks hand over an answer."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.samples import Answer
from evalray.stages.extract import answer_text, find_app, is_under_reasoning, require_intact, source_files

PAGE = """<!DOCTYPE html>
<html>
<head><style>
p { color: red; }
</style></head>
<body>
<p id="total">0</p>
<script>
// count each press
const total = document.getElementById("total");
total.addEventListener("click", () => {
  total.textContent = "pressed once";
});
</script>
</body>
</html>
"""
DRAFT = "```html\n<!DOCTYPE html>\n<html><body><h1>A draft, and a longer one</h1></body></html>\n```\n"
COMPONENT = "import { useState } from 'react';\nexport default function App() {\n  return <p>\"Hi\"</p>;\n}\n"


def files(text, **fields):
    return {path: data.decode().strip() for path, data in source_files(Answer(text=text, **fields)).items()}


def outcome(text, **fields):
    with pytest.raises(Unscorable) as raised:
        find_app(Answer(text=text, **fields))
    return raised.value.outcome


@pytest.mark.parametrize(
    "shape",
    [
        '<dyad-write path="{path}" description="a -> b">\n{text}</dyad-write>',
        "<lov-code><lov-write file_path='{path}'>{text}</lov-write></lov-code>",
        '<file name="{path}">\n```jsx\n{text}```\n</file>',
        '<webAction type="file" filePath="./{path}"><![CDATA[{text}]]></webAction>',
        "<write_to_file>\n<path>{path}</path>\n<content>\n{text}</content>\n</write_to_file>",
        '<boltAction type="file" filePath="{path}">\n<![CDATA[{text}]]>\n</boltAction>',
    ],
)
def test_files_named_by_tags(shape):
    project = {"src/App.jsx": COMPONENT, "src/row.js": "export const row = '<file path=\"a.txt\">';\n"}
    text = "Here it is.\n" + "\nAnd:\n".join(shape.format(path=path, text=body) for path, body in project.items())
    assert files(text) == {path: body.strip() for path, body in project.items()}
    assert not find_app(Answer(text=text)).cut_off
    assert find_app(Answer(text=text[: text.index("export const") + 9])).cut_off


def test_tags_that_write_no_file_or_stand_in_code_are_not_files():
    assert list(files(f'<dyad-delete path="old.js"></dyad-delete><file path="index.html">{PAGE}</file>')) == [
        "index.html"
    ]
    component = COMPONENT.replace("<p>", '<CodeFile path="a.js">x</CodeFile><p>')
    assert files(f"```jsx\n{component}```") == {"src/App.jsx": component.strip()}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["<![CDATA[", "]]>", "assistantfinal", '<file path="a.js">', "\n", "x"])).map("".join))
def test_any_file_survives_being_written_as_an_answer(text):
    assert source_files(Answer(text=answer_text({"a.txt": text.encode()}))) == {"a.txt": text.encode()}


@pytest.mark.parametrize(
    "text",
    [
        f"analysisA sketch:\n{DRAFT}Now properly.assistantfinal{PAGE}",
        f"analysisA sketch: <html><body>assistantcommentary Soon.assistantfinal`index.html`:\n```html\n{PAGE}```",
        f"A sketch:\n{DRAFT}assistantfinal{PAGE}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant<|channel|>final <|constrain|>html<|message|>"
        f"{PAGE}<|return|>",
        f"analysis: none needed.\n{PAGE}",
    ],
)
def test_harmony(text):
    assert files(text) == {"index.html": PAGE.strip()}


def test_an_analysis_that_never_ends_is_no_answer():
    assert outcome(f"analysisA sketch:\n{DRAFT}") == "no_app"


@pytest.mark.parametrize("around", ["{}", "```json\n{}\n```", "Here it is:\n\n```json\n{}\n```\nEnjoy."])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"commentary": "<p>", "file_path": "pages/index.tsx", "code": COMPONENT}, {"pages/index.tsx": COMPONENT}),
        ({"code": [{"file_path": "a/App.jsx", "file_content": COMPONENT}]}, {"a/App.jsx": COMPONENT}),
        ({"title": "A page", "code": PAGE}, {"index.html": PAGE}),
    ],
)
def test_json_with_code(around, fields, expected):
    text = around.replace("{}", json.dumps(fields, indent=1))
    assert files(text) == {path: body.strip() for path, body in expected.items()}
    assert find_app(Answer(text=text[: text.rindex("\\n") - 12])).cut_off


def test_an_apps_own_json_is_not_the_answer():
    assert files(f'```json\n{{"code": "EUR"}}\n```\n```html\n{PAGE}```') == {"index.html": PAGE.strip()}


def test_what_a_tools_starter_project_has_is_not_the_models_failure():
    code = f"import {{ Button }} from '@/components/ui/button';\n{COMPONENT}"
    assert outcome(json.dumps({"file_path": "pages/index.tsx", "code": code})) == "unsupported"


@pytest.mark.parametrize(
    ("stop", "between", "resume"),
    [
        ("  total.text", "```\n\nContinuing:\n\n```html\n", "  total.text"),
        ("  total.text", "```\n```javascript\n", "total.addEvent"),
        ("  total.text", "```html\n", "  total.text"),
        ("const total", "```\nThe rest of it:\n```\n", "const total"),
        ("ElementById", "\n```\nPart 2\n```html\n", "ElementById"),
        ("ElementById", "\n```\nPart 2\n```html\n", "const total"),
        ("once", "\n```\n```js\n", "once"),
        ("</style>", "```\n```css\n", "</style>"),
        ("<script>", "```\n```html\n", "<script>"),
    ],
)
def test_a_page_that_goes_on_in_another_block(stop, between, resume):
    text = f"```html\n{PAGE[: PAGE.index(stop)]}{between}{PAGE[PAGE.index(resume) :]}```\nDone."
    app = find_app(Answer(text=text))
    assert (app.files, app.cut_off) == ({"index.html": PAGE.encode()}, False)


def test_three_blocks_are_joined_and_displayed_markdown_is_not():
    lines = PAGE.splitlines(keepends=True)
    text = "Next:\n".join(f"```html\n{''.join(part)}```\n" for part in (lines[:4], lines[4:9], lines[9:]))
    assert files(text) == {"index.html": PAGE.strip()}
    shown = PAGE.replace("<script>", "<textarea>\n```\ncontinue\n```\n```html\n</textarea>\n<script>")
    assert files(f"```html\n{shown}```") == {"index.html": shown.strip()}


def test_an_answer_under_reasoning_counts_only_if_the_model_ended_it():
    assert files("", reasoning=PAGE, finish_reason="stop") == {"index.html": PAGE.strip()}
    assert is_under_reasoning(Answer(text="\n", reasoning=PAGE))
    assert outcome("", reasoning=PAGE, finish_reason="MAX_TOKENS") == outcome("No.", reasoning=PAGE) == "no_app"


@pytest.mark.parametrize(("space", "newline"), [("Ġ", "Ċ"), (" Ġ", " Ċ "), ("▁", "<0x0A>"), ("▁", "\n")])
def test_a_tokenizers_marks_give_no_score(space, newline):
    with pytest.raises(HarnessFault, match="decoding"):
        require_intact(Answer(text=PAGE.replace(" ", space).replace("\n", newline)))


@pytest.mark.parametrize("words", ["Ġorġ u Ċensu marru Ġnien", "▁▁▁▂▃▁" * 200])
def test_a_page_may_show_those_letters(words):
    answer = Answer(text=PAGE.replace(">0<", f">{words}<"))
    require_intact(answer)
    assert words in files(answer.text)["index.html"]


@pytest.mark.parametrize(
    "call",
    [
        "<function=write_file>\n<parameter=path>\n{}\n</parameter>\n<parameter=content>\n{}\n</parameter>\n</function>",
        '<invoke name="Write"><parameter name="file_path">{}</parameter><parameter name="content">{}</parameter>',
    ],
)
def test_tool_calls_left_in_the_text_write_files(call):
    text = call.format("index.html", '<html><script src="a.js"></script></html>') + call.format("a.js", "go()")
    assert find_app(Answer(text=text)).files["a.js"].strip() == b"go()"


def test_prose_about_a_file_tag_does_not_hide_the_page():
    text = 'It parses `<file path="a.txt">` tags.\n```html\n<html><p>hi</p></html>\n```'
    assert b"<p>hi</p>" in find_app(Answer(text=text)).files["index.html"]


def test_a_page_cut_after_return_keeps_the_value():
    text = "```html\n<html><script>function f() { return\n```\n```html\n 1; }</script></html>\n```"
    assert b"return 1;" in find_app(Answer(text=text)).files["index.html"]
