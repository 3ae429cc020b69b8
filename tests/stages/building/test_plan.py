"""What is decided before npm or a sandbox is needed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.browser.network import is_route
from evalray.core.outcomes import Unscorable
from evalray.core.samples import Answer, App
from evalray.stages.build.log import MAX_CHARACTERS, tidy
from evalray.stages.build.plan import plan
from evalray.stages.build.routes import client_routes
from evalray.stages.build.source_maps import decode
from evalray.stages.extract import find_app

COMPONENT = "import React from 'react';\nexport default function App() { return <p>hi</p>; }\n"


def planned(files):
    return plan(find_app(Answer(files={path: text.encode() for path, text in files.items()})))


def manifest(**dependencies):
    return json.dumps({"dependencies": dependencies})


ANGULAR = manifest(**{"@angular/core": "20", "@angular/cli": "20"})


@pytest.mark.parametrize(
    ("files", "tool", "root"),
    [
        ({"package.json": "\ufeff" + manifest(vite="5")}, "vite", ""),
        ({"package.json": manifest(astro="5", vite="5")}, "astro", ""),
        ({"package.json": manifest(nuxt="3", vite="5")}, "nuxt", ""),
        ({"package.json": manifest(**{"@sveltejs/kit": "2", "vite": "7"}), "src/app.html": ""}, "sveltekit", ""),
        ({"package.json": ANGULAR, "angular.json": "{}"}, "angular", ""),
        ({"package.json": "{}", "web/package.json": manifest(next="15"), "web/public/index.html": ""}, "next", "web/"),
        ({"package.json": manifest(**{"react-scripts": "5"}), "public/index.html": "<p>"}, "react-scripts", ""),
        ({"package.json": manifest(react="19"), "src/App.jsx": COMPONENT}, "vite", ""),
        ({"App.jsx": f"import Link from 'next/link';\n{COMPONENT}"}, "next", ""),
    ],
)
def test_the_kind_and_the_root_are_found(files, tool, root):
    found = planned(files)
    assert (found.tool, found.root, set(found.sources)) == (tool, root, set(files))


def test_a_lone_component_gets_the_packages_that_it_imports():
    imports = ["lucide-react", "@scope/kit/button", "./Own", "@/own", "https://esm.sh/x", "node:fs"]
    source = "".join(f"import x from '{each}';\n" for each in imports) + "// import y from 'unused';\n" + COMPONENT
    packages = planned({"src/App.jsx": source}).packages
    assert set(packages) == {"lucide-react", "@scope/kit", "react", "react-dom", "tailwindcss", "vite"}


@pytest.mark.parametrize(
    ("files", "outcome", "told"),
    [
        ({"package.json": '{"dependencies": {"vite": "5", "rea'}, "build_failed", "not valid JSON"),
        ({"package.json": manifest(vite=5)}, "build_failed", "as a string"),
        ({"package.json": manifest(vite="workspace:*")}, "unsupported", "a workspace"),
        ({"package.json": manifest(**{"vite": "5", "--force": "1"})}, "build_failed", "EINVALID"),
        ({"package.json": '{"scripts": {"build": "vite build"}}'}, "build_failed", "vite: not found"),
        ({"package.json": manifest(vite="5"), "../up.js": ""}, "build_failed", "cannot be the path"),
        ({"package.json": manifest(vite="5"), "src": "", "src/a.js": ""}, "build_failed", "both a file and a folder"),
        *(
            ({"package.json": manifest(vite="5", x=spec)}, "unsupported", "Only registry packages")
            for spec in ("github:a/b", "a/b", "git+ssh://a/b", "https://a.test/b.tgz", "file:..", "../b", "b.tgz")
        ),
        ({"package.json": manifest(webpack="5")}, "unsupported", "webpack"),
        ({"package.json": manifest(**{"@remix-run/dev": "2", "vite": "5"})}, "unsupported", "remix"),
        ({"package.json": manifest(nuxt="^2.17")}, "unsupported", "Nuxt 3 and later"),
        ({"package.json": ANGULAR}, "unsupported", "no angular.json"),
        ({"package.json": manifest(**{"@sveltejs/kit": "2", "vite": "7"})}, "unsupported", "no src/app.html"),
        ({"App.svelte": "<p>"}, "unsupported", "Svelte"),
        (
            {"package.json": manifest(vite="5"), "server.js": "require('express')", "src/a.js": "fetch('/api')"},
            "unsupported",
            "Express",
        ),
    ],
)
def test_what_cannot_be_built_says_why(files, outcome, told):
    with pytest.raises(Unscorable, match=told) as raised:
        planned(files)
    assert raised.value.outcome == outcome


ROUTES = '<BrowserRouter><Route path="/" /><Route path="shop"><Route path=":id/edit" /></Route><Route path="*" />'


@pytest.mark.parametrize(
    ("code", "served", "missing"),
    [
        (ROUTES + "const menu = [{ path: '/gone' }]", ["/shop", "/Shop/", "/shop/7/edit"], ["/gone", "/shop/7"]),
        ("createRouter({ history: createWebHistory(), routes: [{ path: '/a/:b?' }] })", ["/a", "/a/1"], ["/b"]),
        ("<BrowserRouter>{pages.map((each) => <Route path={each.path} />)}", ["/any/thing"], ["/photo.png"]),
        ("import '@angular/router'; [{ path: 'a/:id' }, { path: '**' }]", ["/a/1"], ["/b"]),
        ("addEventListener('popstate', show)", ["/any"], ["/a.pdf"]),
        ("import { HashRouter } from 'react-router-dom'; <Route path='/a' />", [], ["/a"]),
        ("<a href='/about'>", [], ["/about"]),
    ],
)
def test_only_the_routes_that_the_source_has_fall_back_to_the_page(code, served, missing):
    app = App(files={}, routes=client_routes({"src/App.jsx": code.encode()}))
    assert [path for path in (*served, *missing) if is_route(app, f"http://app.localhost{path}?q=1")] == served


def test_a_log_is_bounded_and_keeps_both_ends():
    noise = b"12:00:01 \x1b[31mFirst in 1.2s /box/app/src/a.js\x1b[0m\n    at f (/box/app/node_modules/x.js:1:1)\n"
    log = tidy(noise + b"more\n" * 10_000 + b"\xff Last", "/box")
    assert (log.startswith("First src/a.js\nmore"), log.endswith(" Last"), len(log) <= MAX_CHARACTERS) == (True,) * 3


def _quantity(number):
    digits, rest = "", abs(number) << 1 | (number < 0)
    while rest or not digits:
        rest, low = divmod(rest, 32)
        digits += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[low + 32 * bool(rest)]
    return digits


_PLACE = st.integers(0, 10**6)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.tuples(_PLACE, st.none() | st.tuples(_PLACE, _PLACE, _PLACE), st.booleans()))))
def test_mappings_decode_to_what_was_encoded(lines):
    written, expected, before = [], [], (0, 0, 0)
    for number, segments in enumerate(lines):
        parts, last_column = [], 0
        for column, origin, has_name in segments:
            fields = [column - last_column]
            if origin:
                fields += [*(new - old for new, old in zip(origin, before, strict=True)), *[7] * has_name]
            before, last_column = origin or before, column
            parts.append("".join(map(_quantity, fields)))
            expected.append([number, column, origin[0] if origin else -1, *before[1:]])
        written.append(",".join(parts))
    assert decode(";".join(written)).tolist() == expected


def test_a_package_that_the_answer_says_to_install_is_installed():
    imports = b"import dayjs from 'dayjs'; import '@ui/kit/style.css'; import x from 'vite'; import y from 'forgotten'"
    project = find_app(Answer(files={"package.json": manifest(vite="5").encode(), "main.js": imports}))
    advice = "Run npm install -D dayjs@^1.11 @ui/kit vite@3 and then start it."
    assert plan(project, advice).packages == {"@ui/kit": "*", "dayjs": "^1.11", "vite": "5"}
