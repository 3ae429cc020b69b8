"""Completes an answer that has no build set-up of its own, such as a lone component."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files as package_files

from evalray.core.outcomes import Outcome, Unscorable
from evalray.stages.extract.listing import SCRIPT_ENDINGS, imports_of, mounts
from evalray.stages.extract.outline import outline

_FOLDER = package_files("evalray.stages.build") / "templates"
_MAIN = "evalray-main.js"
_STYLES = (".css", ".scss", ".sass")
_PACKAGE = re.compile(r"(@[a-z0-9][\w.-]*+/[\w.-]++|[a-z0-9][\w.-]*+)(?:/|$)")
_BUILT_IN = {"assert", "child_process", "crypto", "fs", "http", "https", "os", "path", "stream", "url", "util"}
_CLASSES = re.compile(r"""\bclass(?:Name)?=\{?["'`]([^"'`]{1,2000}+)""")
_UTILITY = re.compile(
    r"(?:\w++:)*+(?:(?:[pm][xytblr]?|gap|[wh]|space-[xy]|grid-cols)-(?:\d|full|auto|screen)|(?:bg|text|border)-\w+-\d"
    r"|items-center|justify-(?:center|between)|flex-col$|font-(?:bold|semibold|medium)|min-h-|max-w-|text-\d?xl)"
)
_TAILWIND_4 = re.compile(r"""@import ["']tailwindcss["']""")
_NEXT_PAGE = re.compile(r"(src/)?(app/(.*/)?page|pages/.*)\.[jt]sx?")


@cache
def versions() -> dict[str, dict[str, str]]:
    return tomllib.loads((_FOLDER / "versions.toml").read_text("utf-8"))


def complete(files: Mapping[str, bytes], asked: Mapping[str, str]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files with ours added, and the packages. `asked` are those of a package.json that names no build tool."""
    texts = {path: data.decode(errors="replace") for path, data in files.items() if _is_text(path)}
    imported = _packages(texts)
    if any(path.endswith(".astro") for path in texts):
        kind, added = "astro", {}
    elif "next" in imported or any(re.fullmatch(r"(src/)?app/page\.[jt]sx?", path) for path in texts):
        kind, added = "next", _next_files(texts)
    else:
        kind = "vue" if "vue" in imported or any(path.endswith(".vue") for path in texts) else "react"
        added = _vite_files(texts, kind)
    if kind != "astro":
        for name in ("tailwind", "postcss", "next" if kind == "next" else "vite"):
            if not any(path.startswith(f"{name}.config.") for path in files):
                added[f"{name}.config.mjs"] = _read(f"{name}.config.mjs")
    packages = {name: versions()["libraries"].get(name, "*") for name in imported} | versions()[kind]
    if any(_TAILWIND_4.search(text) for text in texts.values()):
        packages |= versions()["tailwind4"]
        if ours := added.get("postcss.config.mjs"):
            added["postcss.config.mjs"] = ours.replace("tailwindcss", '"@tailwindcss/postcss"')
    added |= dict.fromkeys(_scaffold_styles(texts), "")
    is_module = not any(re.search(r"^module\.exports\b", text, re.MULTILINE) for text in texts.values())
    added["package.json"] = json.dumps({"type": "module"} if is_module and kind != "next" else {})
    return dict(files) | {path: text.encode() for path, text in added.items()}, packages | dict(asked)


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _is_text(path: str) -> bool:
    return path.endswith((*SCRIPT_ENDINGS, *_STYLES, ".html", ".cjs"))


def _packages(texts: Mapping[str, str]) -> set[str]:
    scripts = (text for path, text in texts.items() if not path.endswith((*_STYLES, ".html")) and ".test." not in path)
    targets = (target for text in scripts for target in imports_of(text))
    names = {found[1] for target in targets if (found := _PACKAGE.match(target))}
    names -= _BUILT_IN | {path.partition("/")[0] for path in texts}
    if any(path.endswith((".scss", ".sass")) or 'lang="scss"' in text for path, text in texts.items()):
        names.add("sass")
    if any(name.startswith("@mui/") for name in names):
        names |= {"@mui/material", "@emotion/react", "@emotion/styled"}
    if any(path.startswith("postcss.config.") and "autoprefixer" in text for path, text in texts.items()):
        names.add("autoprefixer")
    return names


def _vite_files(texts: Mapping[str, str], kind: str) -> dict[str, str]:
    page = texts.get("index.html") or texts.get("public/index.html", "").replace("%PUBLIC_URL%", "")
    added = _tailwind(texts)
    lines = [f"import {json.dumps(f'./{path}')};\n" for path in (*added, *_unused_styles(texts))]
    if not outline(page).files["js"]:
        scripts = _scripts(texts)
        if starter := next((path for path in scripts if mounts(texts[path])), None):
            lines.append(f"import {json.dumps(f'./{starter}')};\n")
        else:
            component = _component(texts)
            added |= _exporting(component, texts[component])
            lines.append(_read(f"{kind}.mjs").replace('"$component"', json.dumps(f"./{component}")))
    tag = f'<script type="module" src="/{_MAIN}"></script>\n'
    page = page or _read("index.html")
    end = outline(page).end_tags.get("body", len(page))
    return added | {_MAIN: "".join(lines), "index.html": page[:end] + tag + page[end:]}


def _next_files(texts: Mapping[str, str]) -> dict[str, str]:
    added = {}
    pages = [path for path in texts if _NEXT_PAGE.fullmatch(path)]
    root = "src/" if any(path.startswith("src/") for path in pages) else ""
    if not pages:
        component = json.dumps(f"../{posixpath.splitext(_component(texts))[0]}")
        added["app/page.js"] = f'"use client";\nexport {{ default }} from {component};\n'
    in_app = not pages or any(path.startswith(f"{root}app/") for path in pages)
    folder, frame = (f"{root}app", "layout") if in_app else (f"{root}pages", "_app")
    if not any(path.startswith(f"{folder}/{frame}.") for path in texts):
        added |= (styles := _tailwind(texts))
        paths = (posixpath.relpath(path, folder) for path in (*styles, *_unused_styles(texts)))
        lines = "".join(f"import {json.dumps(f'./{path}')};\n" for path in paths)
        added[f"{folder}/{frame}.js"] = lines + _read(f"{frame}.mjs")
    config = "tsconfig.json" if any(path.endswith((".ts", ".tsx")) for path in texts) else "jsconfig.json"
    return added | {config: json.dumps({"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["./src/*", "./*"]}}})}


def _scripts(texts: Iterable[str]) -> list[str]:
    return [path for path in texts if path.endswith(SCRIPT_ENDINGS) and not re.search(r"\.(config|test|d)\.", path)]


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _component(texts: Mapping[str, str]) -> str:
    """App, or else the largest that no other imports."""
    imported = {_stem(target) for text in texts.values() for target in imports_of(text) if target[0] in ".@"}
    scripts = _scripts(texts)
    if not scripts:
        raise Unscorable(Outcome.NO_APP, "the answer holds no page and no component")
    return max(scripts, key=lambda path: (_stem(path) == "App", _stem(path) not in imported, len(texts[path])))


def _exporting(path: str, text: str) -> dict[str, str]:
    """A component that is only defined gets its export, at the end so that no line moves."""
    names = re.findall(r"^(?:export )?(?:function|class|const) ([A-Z][a-z]\w*+)", text, re.MULTILINE)
    if path.endswith(".vue") or not names or re.search(r"\bexport\s++default\b|\bas default\b", text):
        return {}
    return {path: f"{text}\nexport default {_stem(path) if _stem(path) in names else names[-1]};\n"}


def _unused_styles(texts: Mapping[str, str]) -> list[str]:
    code = "\n".join(text for path, text in texts.items() if not path.endswith(_STYLES))
    return [path for path in texts if path.endswith(".css") and posixpath.basename(path) not in code]


def _scaffold_styles(texts: Mapping[str, str]) -> set[str]:
    """Every starter project has these, so an answer may import them without giving them."""
    asked = ((path, target) for path in _scripts(texts) for target in imports_of(texts[path]))
    usual = ((path, target) for path, target in asked if target in ("./App.css", "./index.css", "./globals.css"))
    return {posixpath.join(posixpath.dirname(path), target[2:]) for path, target in usual} - texts.keys()


def _tailwind(texts: Mapping[str, str]) -> dict[str, str]:
    """Only for markup that uses its classes: it resets the browser's styles, on which other pages rely."""
    everything = "\n".join(texts.values())
    used = {name for names in _CLASSES.findall(everything) for name in names.split() if _UTILITY.match(name)}
    defined = set(re.findall(r"\.([\w-]++)\s*+[{,]", everything))
    brought = "@tailwind" in everything or "cdn.tailwindcss.com" in everything or _TAILWIND_4.search(everything)
    return {"evalray-tailwind.css": _read("tailwind.css")} if len(used - defined) >= 2 and not brought else {}
