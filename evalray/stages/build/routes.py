"""The paths for which a single-page app has a view, read from its source.

A host answers any path with the app's page. Doing the same would hide every broken link, so only these get it.
"""

import re
from collections.abc import Iterable, Mapping

from evalray.stages.extract.listing import SCRIPT_ENDINGS

_ANY_PAGE = r"^(?!.*\.\w{1,5}$)"
_ROUTER = re.compile(
    r"BrowserRouter|createBrowserHistory|createWebHistory|mode: *+.history|createRouter|wouter|-routing|-router"
    r"|@angular/router"
)
_BY_HAND = re.compile(r"\bpopstate\b|\bpushState\b|(?<![\w.])window\.location\.pathname")
_HASH = re.compile(r"HashRouter|createWebHashHistory|MemoryRouter|withHashLocation|useHash: *+true")
_DECLARED = re.compile(r"""\b(?:path|alias)\s*+([=:])\s*+\{?\s*+["'`]([^"'`\s]{0,200}+)["'`]""")
_COMPUTED = re.compile(r"""\bpath=\{\s*+[^"'`\s]|\bpath[=:] ?\{?`[^`\n]{0,200}\$\{|createFileRoute|~react-pages""")
_FROM_A_NAME = re.compile(r"""\bpath: *+[A-Za-z](?!tring\b)|\balias: *+\[""")
_TAKES_OBJECTS = re.compile(r"useRoutes|createBrowserRouter|\{\.\.\.route")
_CATCH_ALL = re.compile(r"/?(\*\*?|:\w*\(\.\*\)\*?)")


def client_routes(sources: Mapping[str, bytes]) -> tuple[str, ...]:
    """Patterns that Python and JavaScript read alike. Where the routes cannot be read, any page's path matches."""
    code = "\n".join(data.decode(errors="replace") for path, data in sources.items() if path.endswith(SCRIPT_ENDINGS))
    if not _ROUTER.search(code):
        return (_ANY_PAGE,) if _BY_HAND.search(code) else ()
    if _HASH.search(code):
        return ()
    # Beside <Route> elements, a list of paths is a menu, and may be the very thing that is wrong.
    in_objects = "<Route " not in code.replace("\n", " ") or _TAKES_OBJECTS.search(code)
    declared = {path for sign, path in _DECLARED.findall(code) if in_objects or sign == "="}
    unknown = _COMPUTED.search(code) or (in_objects and _FROM_A_NAME.search(code))
    if unknown or all(map(_CATCH_ALL.fullmatch, declared)):
        return (_ANY_PAGE,)
    # A route that catches everything shows "not found". Nested routes add up, so each may follow any other path.
    patterns = {_pattern(each) for each in declared if each.strip("/") and not _CATCH_ALL.fullmatch(each)}
    return ("^/$", *sorted(patterns))


def page_routes(paths: Iterable[str]) -> tuple[str, ...]:
    """A static host also serves about.html as /about."""
    return tuple(f"^{_pattern(path.removesuffix('.html'))}" for path in paths if path.endswith(".html"))


def exact_routes(base: str, paths: Iterable[str]) -> tuple[str, ...]:
    """Of whole paths that a build tool has listed, such as "/teas/:id()"."""
    return tuple(sorted({f"^{_pattern(base + path.lstrip('/'))}" for path in paths}))


def _pattern(route: str) -> str:
    parts = []
    for part in filter(None, route.split("/")):
        if "*" in part:
            parts.append("(/.*)?")
        else:
            literal = re.sub(r"[^\w-]", ".", part.removesuffix("?"))
            parts.append(f"(/{'[^/]+' if ':' in part or part[:1] == '$' else literal}){'?' * part.endswith('?')}")
    return f"{''.join(parts)}/?$"
