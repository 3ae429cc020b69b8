"""Join the outline of the app's code with V8's readings."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from evalray.browser.executions import Executions, Reading
from evalray.core.samples import App
from evalray.core.traces import FileCoverage
from evalray.stages.instrument.outline import Site, outline
from evalray.stages.instrument.sources import CompiledInPage, Source, own_sources


def _ran(text: str, readings: Iterable[Reading]) -> NDArray[np.bool_]:
    """For each position in the script, whether it ran in any reading."""
    ever = np.zeros(2 * len(text) + 1, dtype=bool)
    for spans in readings:
        now = np.zeros_like(ever)
        for start, end, ran in sorted(spans, key=lambda span: (span[0], -span[1])):
            now[start:end] = ran
        ever |= now
    return ever


def _length(source: Source) -> int:
    return len(source.text.encode("utf-16-le")) // 2


def _file_coverage(file: str, sources: Iterable[Source], executions: Executions) -> FileCoverage:
    functions: list[tuple[str, bool]] = []
    statements: list[tuple[int, bool]] = []
    # V8 knows a script by its text, so handlers with the same text are one function.
    distinct = {each.text: each for each in sources}.values()
    lengths = Counter(map(_length, distinct))
    for source in distinct:
        readings = executions.readings.get(source.text, set())
        if lengths[length := _length(source)] == 1:
            readings = readings | executions.by_length.get((file, length), set())
        ran = _ran(source.text, readings)
        sites = outline(source.text)
        whole = [Site(0, 0, source.handler)] if source.handler else []
        functions += [
            (f"{site.name}:{source.line + site.line}", bool(ran[site.offset])) for site in (*whole, *sites.functions)
        ]
        statements += [(source.line + site.line, bool(ran[site.offset])) for site in sites.statements]
    return FileCoverage(
        file=file,
        functions=len(functions),
        functions_run=sum(ran for _, ran in functions),
        statements=len(statements),
        statements_run=sum(ran for _, ran in statements),
        lines_not_run=tuple(sorted({line for line, ran in statements if not ran})),
        functions_not_run=tuple(name for name, ran in functions if not ran),
    )


def measure_coverage(app: App, executions: Executions) -> tuple[FileCoverage, ...]:
    """Empty where there is no code, or where it cannot be measured."""
    try:
        sources = list(own_sources(app))
    except CompiledInPage:
        return ()
    by_file = groupby(sources, key=lambda source: source.file)
    return tuple(_file_coverage(file, group, executions) for file, group in by_file)
