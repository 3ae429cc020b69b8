"""Recognise apps that need a build or a server.

`unsupported` has no score while a broken page scores low, so a page that stands alone is always run.
"""

import re
from collections.abc import Iterable, Sequence

from evalray.core.outcomes import Outcome, Unscorable
from evalray.stages.extract.outline import outline

Code = tuple[str, str]  # a language, as a file ending, and its text

# The most specific first, here and below.
_PACKAGES = {
    "next": "Next.js",
    "nuxt": "Nuxt",
    "astro": "Astro",
    "@angular/core": "Angular",
    "@sveltejs/kit": "SvelteKit",
    "react-scripts": "Create React App",
    "vite": "Vite",
    "@vue/cli-service": "Vue CLI",
    "webpack": "webpack",
    "parcel": "Parcel",
    "rollup": "Rollup",
    "esbuild": "esbuild",
}
_LIBRARIES = {"next": "Next.js", "@angular": "Angular", "react": "React", "vue": "Vue", "svelte": "Svelte"}
_COMPONENTS = {
    "jsx": "React",
    "tsx": "React",
    "vue": "Vue",
    "svelte": "Svelte",
    "astro": "Astro",
    "ts": "TypeScript",
}
_PYTHON = ("Streamlit", "Gradio", "Dash", "Flask", "Django", "FastAPI", "Pygame", "Tkinter")
_LIBRARY_IMPORT = re.compile(rf"""\bfrom\s*+["']({"|".join(_LIBRARIES)})["'/-]""")
_JSX = re.compile(r"(?:\breturn|=>|\brender)\s*+\(?\s*+<[A-Za-z>]")
_PYTHON_IMPORT = re.compile(rf"^(?:import|from) ({'|'.join(_PYTHON)})\b", re.IGNORECASE | re.MULTILINE)
_EXPRESS = re.compile(r"""(?:\brequire\(|\bfrom\s*+)["']express["']""")
_CALLS_SERVER = re.compile(
    r"""\{%|\burl_for\(|<\?php|/socket\.io/|//(?:localhost|127\.0\.0\.1)\b"""
    r"""|(?:\bfetch\(|\baxios\.\w++\(|\baction=)["'`]/"""
)
_VUE_START = re.compile(r"""\s*+(?:<!--[^<>]*+>\s*+)?<(?:template>|script(?: setup| lang=|>))""")
_SOURCE_FILE = re.compile(r"\s*+(?:import|from|export|function|const|['\"]use client)\b")


class NeedsBuild(Unscorable):
    """It ends the sample only where nothing can build the app."""


def is_bare_source(text: str) -> bool:
    """Whether an answer is nothing but code."""
    return bool(_SOURCE_FILE.match(text) or is_vue(text)) and "```" not in text


def is_vue(text: str) -> bool:
    """Whether it is a single-file component. Its script may come first."""
    has_parts = "<template>" in text and ("export default" in text or "<script setup" in text)
    return has_parts and bool(_VUE_START.match(text))


def calls_server(text: str) -> bool:
    return bool(_CALLS_SERVER.search(text))


def refuse_bundler(manifests: Iterable[str]) -> None:
    """Search the text of each package.json, which may be cut off and so not parse."""
    for manifest in manifests:
        for package, name in _PACKAGES.items():
            if re.search(rf'"{package}"\s*+:|:\s*+"(?:npx )?{package}(?: (?:dev|build|serve|start)\b|")', manifest):
                libraries = (title for key, title in _LIBRARIES.items() if f'"{key}"' in manifest)
                library = next(libraries, None) if package in ("vite", "webpack", "parcel") else None
                raise _needs_build(f"{name} with {library}" if library else name)


def refuse_frameworks(page: str | None, code: Sequence[Code]) -> None:
    """Raise if the page, or an answer without one, depends on code that a browser cannot run."""
    server = next(filter(None, map(server_framework, code)), None)
    component = next(filter(None, map(component_framework, code)), None)
    if page is None:
        needs_build, needs_server = True, True
    else:
        parts = outline(page)
        loaded = (_COMPONENTS.get(path.rpartition(".")[2]) for path in parts.files["js"])
        source = next(filter(None, loaded), None)
        imports_library = any(language == "js" and _LIBRARY_IMPORT.search(text) for language, text in code)
        is_shell = not parts.inline_size["js"] and (imports_library or not parts.files["js"])
        component = component or source
        needs_build = bool(source or is_shell) and not parts.compiles_jsx
        scripts = (text for language, text in code if language == "js" and not _EXPRESS.search(text))
        needs_server = bool(server) and any(map(calls_server, (page, *scripts)))
    if component and needs_build:
        raise _needs_build(component)
    if server and needs_server:
        raise Unscorable(Outcome.UNSUPPORTED, f"{server} needs its own runtime")


def component_framework(code: Code) -> str | None:
    language, text = code
    if language in ("js", "", *_COMPONENTS):
        if imported := _LIBRARY_IMPORT.search(text):
            return _LIBRARIES[imported[1]]
        if _JSX.search(text):
            return "React"
    if language in ("html", "") and is_vue(text):
        return "Vue"
    return _COMPONENTS.get(language)


def server_framework(code: Code) -> str | None:
    language, text = code
    if language in ("py", "") and (imported := _PYTHON_IMPORT.search(text)):
        return next(f"{name} (Python)" for name in _PYTHON if name.lower() == imported[1].lower())
    if language in ("js", "ts", "") and _EXPRESS.search(text):
        return "Express"
    return "PHP" if language == "php" else None


def _needs_build(framework: str) -> NeedsBuild:
    return NeedsBuild(Outcome.UNSUPPORTED, f"{framework} needs a build")
