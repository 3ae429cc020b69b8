"""Answers of several blocks or files."""

from xml.sax.saxutils import escape

import pytest

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Answer, App
from evalray.stages.extract import extract_app

CSS = "p { color: red; }\n"
JS = "const count = 0;\nfunction start() { return count < 1 && true; }\n"
LINK = '<link rel="stylesheet" href="./css/site.css?v=1">'
SCRIPT = '<script src="app.js"></script>'
COMPONENT = "import React from 'react';\nexport default function App() {\n  return (\n    <div>hi</div>\n  );\n}\n"
VITE = '{"scripts": {"dev": "vite"}, "dependencies": {"react": "^18"}}'


def page(head="", body=""):
    return f"<!DOCTYPE html>\n<html><head>{head}</head><body><p>hi</p>{body}</body></html>\n"


def block(label, code, heading=""):
    return f"{heading}\n```{label}\n{code}```\n"


def bolt(files):
    actions = (f'<boltAction type="file" filePath="{path}">{text}</boltAction>' for path, text in files.items())
    return f"Plan.\n<boltArtifact>{''.join(actions)}</boltArtifact>"


def files_of(*parts):
    return {path: data.decode() for path, data in extract_app(Answer(text="".join(parts))).files.items()}


def as_files(files):
    return Answer(files={path: text.encode() for path, text in files.items()})


LINKED = page(LINK, SCRIPT)
HTML = block("html", LINKED)


@pytest.mark.parametrize(
    "parts",
    [
        (HTML, block("css", CSS), block("javascript", JS)),
        (block("js", JS), block("css", CSS), HTML),
        (HTML, block("", CSS), block("", JS)),
        (HTML, block("css", CSS, "**site.css**"), block("js:app.js", JS), block("js", "go()\n", "Try:")),
        (HTML, block("css", CSS, "### styles.css"), block("js", JS, "The sketch, in p5.js:")),
        (HTML, block("css", CSS), block("js", JS.replace("0", "9")), block("js", JS, "Mended:")),
        (HTML, block("css", CSS), block("js", JS), block("js", "const count = 5;\n", "To start at five:")),
        (block("html", page()), block("css", CSS), block("js", "old()\n"), HTML, block("js", JS)),
        (HTML, block("css", CSS), block("js", JS), block("js", "const app = require('express')();\n")),
    ],
)
def test_blocks_become_the_files_that_the_page_names(parts):
    assert files_of(*parts) == {"index.html": LINKED, "css/site.css": CSS, "app.js": JS}


def test_tags_are_added_only_for_blocks_that_the_page_does_not_name():
    placeholder = "<script>\n// The script goes here, and this comment is longer than it is, by far.\n</script>"
    files = files_of(block("html", page(LINK, placeholder)), block("css", CSS), block("js", JS))
    tag = '<script type="text/javascript" src="answer.js"></script>\n'
    assert files == {"index.html": page(LINK, placeholder + tag), "css/site.css": CSS, "answer.js": JS}


def test_a_fragment_gets_its_style_and_its_module():
    files = files_of(block("html", "<p>hi</p>\n"), block("css", CSS), block("js", "import 'https://x/y.js';\n"))
    assert files["index.html"] == (
        '<!DOCTYPE html>\n<p>hi</p>\n<link rel="stylesheet" href="answer.css">\n'
        '<script type="module" src="answer.js"></script>\n'
    )


def test_a_script_given_in_steps_is_joined():
    files = files_of(block("html", page(body=SCRIPT)), block("js", JS), block("js", "start();\n"))
    assert files["app.js"] == f"{JS}\nstart();\n"


def test_a_script_element_given_apart_goes_into_the_page():
    script = f"<script>\n{JS}</script>\n"
    assert files_of(block("html", page()), block("html", script)) == {"index.html": page(body=script)}


def test_excerpts_of_a_whole_page_are_not_run():
    whole = page(f"<style>{CSS * 2}</style>", f"<script>{JS}</script>")
    parts = block("html", whole), block("css", CSS), block("js", "const count = 5;\n")
    assert files_of(*parts) == {"index.html": whole}


def test_a_cut_off_script_flags_the_app():
    app = extract_app(Answer(text=f"{HTML}```js\nfunction sta"))
    assert (app.files["app.js"], app.cut_off) == (b"function sta", True)


@pytest.mark.parametrize("home", ["index.html", "home.html"])
def test_named_files_make_a_site(home):
    site = {
        home: page(body='<a href="about.html">Us</a><script type="module" src="js/main.js"></script>'),
        "about.html": page(body="<h1>About</h1>"),
        "js/main.js": "import './lib.js';\nfetch('data.json');\n",
        "js/lib.js": JS,
        "data.json": "[1]\n",
    }
    files = files_of(*(block(name.rpartition(".")[2], text, f"## `{name}`") for name, text in site.items()))
    assert files == {"index.html": site.pop(home), **site}


def test_a_page_that_compiles_its_own_jsx_is_an_ordinary_page():
    html = page('<script src="https://unpkg.com/@babel/standalone"></script>', SCRIPT.replace(".js", ".jsx"))
    assert files_of(block("html", html), block("jsx", COMPONENT)) == {
        "index.html": html,
        "app.jsx": COMPONENT,
    }


@pytest.mark.parametrize("encode", [str, escape])
def test_static_files_in_bolt_markup_are_an_app(encode):
    site = {"index.html": LINKED, "app.js": JS, "package.json": '{"scripts": {"start": "serve"}}'}
    assert files_of(bolt({f"/{path}": encode(text) for path, text in site.items()})) == site


def test_bolt_markup_can_be_cut_off():
    text = bolt({"index.html": LINKED, "app.js": JS}).partition("function")[0]
    app = extract_app(Answer(text=text + "<|im_end|>"))
    assert (app.files["app.js"], app.cut_off) == (b"const count = 0;\n", True)


def test_static_files_pass_through():
    answer = Answer(files={"app.js": b"go()", "app.ts": b"go()", "dot.png": b"\xff", "index.html": LINKED.encode()})
    assert extract_app(answer) == App(files=answer.files)


def test_files_are_served_from_the_folder_of_their_page():
    app = extract_app(as_files({"README.md": "", "public/app.js": JS, "public/game.html": LINKED[:60]}))
    assert (list(app.files), app.entry, app.cut_off) == (["app.js", "game.html"], "game.html", True)


@pytest.mark.parametrize("files", [{"index.html": "\n"}, {"package.json": "{}", "app.js": JS}])
def test_files_without_a_page_are_no_app(files):
    with pytest.raises(Unscorable) as raised:
        extract_app(as_files(files))
    assert raised.value.outcome is Outcome.NO_APP


FLASK = "from flask import Flask\n"
VUE = "<template>\n<p>hi</p>\n</template>\n<script>\nexport default {}\n</script>\n"


@pytest.mark.parametrize(
    ("answer", "framework"),
    [
        (COMPONENT, "React"),
        (block("tsx", COMPONENT), "React"),
        (block("javascript", COMPONENT) + block("css", CSS), "React"),
        (block("html", page()) + block("jsx", COMPONENT), "React"),
        (block("html", page(body=SCRIPT)) + block("js", COMPONENT), "React"),
        (block("html", page(body='<script type="module" src="/src/main.ts"></script>')), "TypeScript"),
        (block("json", VITE + "\n") + HTML, "Vite with React"),
        (block("vue", VUE), "Vue"),
        (block("html", VUE), "Vue"),
        (VUE, "Vue"),
        (block("svelte", "<script>let n = 0</script>\n<p>{n}</p>\n"), "Svelte"),
        (block("python", "import streamlit as st\n"), "Streamlit"),
        (block("python", f'{FLASK}PAGE = """\n{page()}"""\n'), "Flask"),
        (block("python", FLASK) + block("html", page(body="{% for x in y %}")), "Flask"),
        (bolt({"package.json": VITE, "index.html": page()}), "Vite with React"),
        (as_files({"package.json": '{"dependencies": {"next": "14", "rea'}), "Next.js"),
        (as_files({"app.py": FLASK, "templates/index.html": page(body='<form action="/add">')}), "Flask"),
    ],
)
def test_what_needs_a_build_or_a_server_is_unsupported(answer, framework):
    with pytest.raises(Unscorable, match=framework) as raised:
        extract_app(Answer(text=answer) if isinstance(answer, str) else answer)
    assert raised.value.outcome is Outcome.UNSUPPORTED
