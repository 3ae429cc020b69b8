"""Join the outline of the app's code with V8's readings."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from evalray.browser.executions import Executions
from evalray.browser.journal import Journal
from evalray.core.samples import App
from evalray.core.traces import FileCoverage
from evalray.stages.instrument.compiled import marks_by_source, source_text, tally_compiled, utf16_length
from evalray.stages.instrument.component_kits import copied_kit_files
from evalray.stages.instrument.outline import CoverageSite, outline
from evalray.stages.instrument.reachable import unreachable_parts
from evalray.stages.instrument.sources import (
    MAX_PARSED,
    CompiledInPage,
    ScriptSource,
    own_sources,
    parsing_cost,
    sources_in,
)
from evalray.stages.instrument.tally import Tally, positions_run

_PASSES_ON = re.compile(r"\bexport\s*(\*|\{[^}]*\})[^;\n]*\bfrom\b")


def _tally(file: str, sources: Iterable[ScriptSource], executions: Executions) -> Tally:
    """For code that the browser gets as it was written."""
    tally = Tally()
    # V8 knows a script by its text, so handlers with the same text are one function.
    distinct = {each.text: each for each in sources}.values()
    lengths = Counter(utf16_length(source.text) for source in distinct)
    for source in distinct:
        readings = executions.readings.get(source.text, set())
        if lengths[length := utf16_length(source.text)] == 1:
            readings = readings | executions.by_length.get((file, length), set())
        ran = positions_run(length, readings)
        sites = outline(source.text)
        whole = [CoverageSite(0, 0, source.handler)] if source.handler else []
        tally.functions += [
            (f"{site.name}:{source.line + site.line}", bool(ran[site.offset])) for site in (*whole, *sites.functions)
        ]
        tally.statements += [(source.line + site.line, bool(ran[site.offset])) for site in sites.statements]
    return tally


def _is_page(path: str) -> bool:
    return path.endswith((".html", ".astro"))


def _project_coverage(app: App, executions: Executions) -> Iterator[FileCoverage]:
    if not app.maps and any(path.endswith((".jsx", ".tsx", ".ts", ".vue", ".svelte")) for path in app.client_sources):
        return  # a plugin has lost the source maps
    marks = marks_by_source(app, executions)
    served = {body: path for path, body in app.files.items()}
    html = {path: body for path, body in app.files.items() if path.endswith(".html")}
    pages = {script.text: path for path, body in html.items() for script in sources_in(path, body)}
    loaded = [path for path in app.client_sources if path in marks or app.sources[path] in served or _is_page(path)]
    texts = {path: source_text(app.sources[path]) for path in app.client_sources}
    # A module that only passes on another's exports leaves nothing in a bundle.
    modules = {path: text for path, text in texts.items() if path in marks or _is_page(path) or _PASSES_ON.search(text)}
    unreachable = unreachable_parts(modules)
    kit = copied_kit_files(app.sources)
    for path in (path for path in loaded if path not in kit):
        body = app.sources[path]
        if _is_page(path):
            verbatim = [each for each in sources_in(f"{path}.html", body) if each.text in pages]
            tally = _tally(pages[verbatim[0].text] if verbatim else path, verbatim, executions)
        elif path not in marks and body in served:
            verbatim = sources_in(path, body)
            tally = _tally(served[body], verbatim, executions)
        else:
            verbatim, tally = [], Tally()
        if path in marks or not (body in served or path.endswith(".html")):
            tally_compiled(
                tally, path, body, marks.get(path, {}), {each.text for each in verbatim}, unreachable.get(path, ())
            )
        if tally.functions or tally.statements:
            yield tally.coverage(path)


def measure_coverage(app: App, executions: Executions, journal: Journal | None = None) -> tuple[FileCoverage, ...]:
    """By path in `app.source`. Empty where there is no code, or where it cannot be measured."""
    try:
        sources = [] if app.sources else list(own_sources(app))
        written = (app.sources[path].decode(errors="replace") for path in app.client_sources)
        texts = written if app.sources else {source.text for source in sources}
        if executions.incomplete or sum(map(parsing_cost, texts)) > MAX_PARSED:
            if journal:
                journal.log("limit", "the app has too much code for its coverage to be measured")
            return ()
        if app.sources:
            return tuple(_project_coverage(app, executions))
    except CompiledInPage:
        return ()
    by_file = groupby(sources, key=lambda source: source.file)
    return tuple(_tally(file, group, executions).coverage(file) for file, group in by_file)
