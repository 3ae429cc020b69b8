"""Coverage of source that was compiled: each site is judged by the first of its tokens that a source map names."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from evalray.browser.executions import Executions
from evalray.browser.origins import mapped_script
from evalray.core.samples import App
from evalray.stages.instrument.outline import CoverageSite, Dialect, dialect_of, outline
from evalray.stages.instrument.reachable import Extent
from evalray.stages.instrument.tally import Tally, positions_run

_COMPONENTS = (".vue", ".svelte", ".astro", ".html")
_SCRIPT = re.compile(r"""<script\b((?:[^>"']|"[^"]*+"|'[^']*+')*+)(?<!/)>(.*?)</script""", re.DOTALL | re.IGNORECASE)
_NOT_COMPILED = re.compile(r"is:inline|define:vars|json|importmap|\bsrc=")
_HANDLER = re.compile(r"""\s(?:@|v-on:)([\w.:-]++)="\s*+(?![\w$.]++")([^"]++)\"""")
_ON_THE_SERVER = ("getServerSideProps", "getStaticProps", "getStaticPaths")

Marks = dict[tuple[int, int], bool]  # whether the code at a line and column of one source file ran


def marks_by_source(app: App, executions: Executions) -> dict[str, Marks]:
    found: dict[str, Marks] = defaultdict(dict)
    for file in app.maps:
        script = mapped_script(app, file)
        assert script
        readings = executions.readings.get(script.text, set()) | executions.by_length.get((file, script.length), set())
        ran = positions_run(script.length, readings)[script.offsets]
        # A compiler names a node's start again after its children, so only the first mention counts.
        first = dict(zip(map(tuple, script.places[::-1].tolist()), ran[::-1].tolist(), strict=True))
        for (source, line, column), has_run in first.items():
            if source >= 0:
                marks = found[script.sources[source]]
                marks[line, column] = marks.get((line, column), False) or has_run
    return dict(found)


class _ScriptTokens:
    def __init__(self, text: str, marks: Marks) -> None:
        starts = [0, *accumulate(utf16_length(line) + 1 for line in text.split("\n"))]
        self._ran = {starts[line] + column: ran for (line, column), ran in marks.items() if 0 <= line < len(starts)}
        self._offsets = sorted(self._ran)
        self.loaded = any(self._ran.values())

    def first(self, start: int, end: int, holes: Sequence[tuple[int, int]] = ()) -> bool | None:
        """Whether the first one in this stretch ran, less the sorted `holes`. None if the compiler left none."""
        inner = [
            hole for hole in holes[bisect_left(holes, (start,)) : bisect_left(holes, (end,))] if hole != (start, end)
        ]
        for offset in self._offsets[bisect_left(self._offsets, start) : bisect_left(self._offsets, end)]:
            if not any(low <= offset < high for low, high in inner):
                return self._ran[offset]
        return None


def source_text(body: bytes) -> str:
    return body.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def tally_compiled(
    tally: Tally, path: str, body: bytes, marks: Marks, verbatim: Collection[str], unreachable: Sequence[Extent]
) -> None:
    """Add a file's sites. `verbatim` has the texts of its scripts that are counted already."""
    text = source_text(body)
    tokens = _ScriptTokens(text, marks)
    for start, script, dialect in _scripts(path, text):
        if script not in verbatim:
            _add_script(tally, tokens, text[:start], script, dialect, unreachable)
    for handler in _HANDLER.finditer(text) if path.endswith(".vue") else ():
        ran = tokens.first(utf16_length(text[: handler.start(2)]), utf16_length(text[: handler.end(2)]))
        if ran is not None or not marks:  # older compilers do not map a template
            line = text.count("\n", 0, handler.start(2)) + 1
            tally.functions.append((f"@{handler[1]}:{line}", bool(ran)))
            tally.statements.append((line, bool(ran)))


def _add_script(
    tally: Tally, tokens: _ScriptTokens, before: str, script: str, dialect: Dialect, unreachable: Sequence[Extent]
) -> None:
    shift, line = utf16_length(before), before.count("\n") + 1
    sites = outline(script, dialect)
    bodies = sorted((shift + site.extent[0], shift + site.extent[1]) for site in sites.functions)
    on_server = (site for site in sites.functions if site.name in _ON_THE_SERVER)
    stripped = [(site.offset - len(site.name) - 20, site.extent[1]) for site in on_server]
    # A framework may call an export that nothing imports.
    called = [site.offset for site in sites.functions if unreachable and tokens.first(*site.extent, bodies)]
    stripped += [(low, high) for low, high in unreachable if not any(low <= offset < high for offset in called)]

    def judged(some: Sequence[CoverageSite]) -> list[tuple[CoverageSite, bool | None]]:
        kept = (site for site in some if not any(low <= site.offset < high for low, high in stripped))
        return [(site, tokens.first(shift + site.extent[0], shift + site.extent[1], bodies)) for site in kept]

    tally.functions += [(f"{site.name}:{line + site.line}", bool(ran)) for site, ran in judged(sites.functions)]
    # A constant that was inlined, or a macro such as defineProps, went as the statement before it did.
    last = {-1: tokens.loaded} | {site.extent[0]: bool(ran) for site, ran in judged(sites.functions)}
    for site, ran in judged(sites.statements):
        last[site.block] = last.get(site.block, False) if ran is None else ran
        tally.statements.append((line + site.line, last[site.block]))


def _scripts(path: str, text: str) -> Iterator[tuple[int, str, Dialect]]:
    if path.endswith(_COMPONENTS):
        for found in _SCRIPT.finditer(text):
            if not _NOT_COMPILED.search(found[1]):
                yield found.start(2), found[2], "tsx" if re.search("lang=.[jt]sx", found[1]) else "ts"
    else:
        yield 0, text, dialect_of(path) or "js"


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
