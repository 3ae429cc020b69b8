"""An answer's source files, and the way back to an answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.samples import Answer
from evalray.stages.extract import answer_text, find_app, source_files

APP = "import Header from './parts/Header';\nimport './App.css';\nexport const App = () => <Header />;\n"
HEADER = "export default function Header() {\n  return <h1>Hi</h1>;\n}\n"
MAIN = "import App from './App';\ncreateRoot(root).render(<App />);\n"
PAGE = '<!doctype html>\n<html><body><script type="module" src="/src/main.jsx"></script></body></html>\n'
MANIFEST = '{"devDependencies": {"vite": "5"}}\n'
CSS = "h1 { color: red; }\n"
PROJECT = {
    "package.json": MANIFEST,
    "index.html": PAGE,
    "src/main.jsx": MAIN,
    "src/App.jsx": APP,
    "src/parts/Header.jsx": HEADER,
    "src/App.css": CSS,
}
LABELS = {"json": "json", "html": "html", "jsx": "javascript", "css": "css"}


def listing(form):
    parts = (
        form.format(path=path, name=path.rpartition("/")[2], label=LABELS[path.rpartition(".")[2]], text=text)
        for path, text in PROJECT.items()
    )
    return "A React.js app:\n```bash\nnpm install\n```\n" + "\n".join(parts)


def files_of(text):
    return {path: data.decode() for path, data in source_files(Answer(text=text)).items()}


@pytest.mark.parametrize(
    "form",
    [
        "**{path}**\n```{label}\n{text}```",
        "### 2. `{path}`\nThis needs Node.js.\n\n```{label}\n{text}```",
        '```{label} file="{path}"\n{text}```',
        "{name}:\n```{label}\n{text}```",
        "```{label}\n{text}```",
    ],
)
def test_a_listing_gives_its_files(form):
    assert files_of(listing(form)) == PROJECT


def test_one_block_may_hold_several_files():
    files = {"app/(shop)/[id]/page.tsx": HEADER, "app/layout.tsx": APP}
    assert files_of("```tsx\n" + "".join(f"// {path}\n{text}" for path, text in files.items()) + "```") == files


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (HEADER, "src/Header.jsx"),
        (f"```tsx\n{HEADER}```\nUse it so:\n```tsx\n<Header />\n```", "src/Header.tsx"),
        ("```html\n<template>\n<p>Hi</p>\n</template>\n<script>\nexport default {}\n</script>\n```", "src/App.vue"),
        ("<template>\n<p>Hi</p>\n</template>\n<script setup>\nconst a = 1;\n</script>\n", "src/App.vue"),
    ],
)
def test_a_lone_component_gets_a_path(text, path):
    assert list(files_of(text)) == [path]


def test_a_cut_off_listing_is_flagged():
    text = listing("**{path}**\n```{label}\n{text}```")
    assert [find_app(Answer(text=each)).cut_off for each in (text, text[:-10])] == [False, True]


_AWKWARD = [
    "</boltAction>",
    "<boltAction ",
    "&lt;",
    "&amp;",
    "```",
    "js\n",
    "<think>",
    "[/THINK]",
    "<script>",
    "\r\n",
    "é",
]
_CONTENT = st.binary(max_size=20) | st.lists(st.sampled_from(_AWKWARD)).map(lambda parts: "".join(parts).encode())


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dictionaries(st.sampled_from(["index.html", 'src/it\'s <a> "&amp;".js', "[id]/图.png"]), _CONTENT, min_size=1)
)
def test_files_survive_the_way_through_text(files):
    assert source_files(Answer(text=answer_text(files))) == files
