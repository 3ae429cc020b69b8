"""The rows of a CSV or TSV file, without the title above them and the totals below."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from evalray.core.outcomes import UsageError
from evalray.formats.headers import Cells, known_names
from evalray.formats.messages import shown
from evalray.formats.streams import ROW_LIMIT, end_row

_LINES_ABOVE_HEADER = 30
_EMPTY_ROWS = 2**20  # all the rows of a spreadsheet
_NO_HEADER = re.compile(r"[\s,;]*|sep=.\s*|[^,;\t]*[,;\t][\s,;]*")  # empty, Excel's hint, or a title in one cell
_TOTAL = re.compile(  # as spreadsheets label one in their main languages; a lower-case "sum" is more likely a task
    r"(?:(?i:(?:grand |sub-?)?total[se]?(?: g[eé]n[eé]ral)?|totaal|summe|gesamt(?:ergebnis|summe)?|ergebnis|итого?)"
    r"|Sum|SUM|Average|AVERAGE|Mean|[合总總][计計]|集計|汇总)[:.]?"
)
_FIGURE = re.compile(r"[-+\d\s.,%$]*")


def delimited_rows(file: TextIO, name: str, delimiters: str) -> Iterator[tuple[int, Cells]]:
    """`delimiters` are in order of preference. The header's line decides between them."""
    records = _records(file, name, delimiters)
    _, header = next(records, (0, []))
    named = max((index + 1 for index, title in enumerate(header) if title.strip()), default=0)
    for line, cells in records:
        if cells == header or _is_total(cells):  # joining files repeats the header
            continue
        if len(cells) < named or any(cell.strip() for cell in cells[named:]):
            raise UsageError(
                f"{name}:{line}: the row has {len(cells)} cells, but the header {shown(header)} has "
                f"{named}. Start the file with its header, and quote any cell that holds the delimiter."
            )
        yield line, list(zip(header, cells, strict=False))
        end_row(file)


def _records(file: TextIO, name: str, delimiters: str) -> Iterator[tuple[int, list[str]]]:
    """The header, and the records below it that are not blank."""
    csv.field_size_limit(ROW_LIMIT)
    top, skipped = _read_to_header(file, delimiters)
    first = "".join(top[skipped : skipped + 1])
    delimiter = max(delimiters, key=first.count)
    is_spaced = f"{delimiter} " in first
    reader = csv.reader(chain(top[skipped:], file), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    line = last_filled = skipped + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
                last_filled = skipped + reader.line_num
            elif line - last_filled > _EMPTY_ROWS:
                raise UsageError(f"{name}:{last_filled}: more than {_EMPTY_ROWS:,} empty rows follow. Remove them.")
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f"{name}:{line}: a quoted cell is broken ({error}). Close it, and double the quotes inside it."
        ) from None


def _read_to_header(file: TextIO, delimiters: str) -> tuple[list[str], int]:
    """The lines read, and the header's position: the first with two of our columns, else the first that is no title."""
    lines = []
    for position, line in enumerate(islice(file, _LINES_ABOVE_HEADER)):
        lines.append(line)
        if line.count('"') % 2:
            break  # the lines that follow are inside a cell
        if len(known_names(cell.strip('" \r\n') for cell in re.split(f"[{delimiters}]", line[:10_000]))) > 1:
            return lines, position
    return lines, next((position for position, line in enumerate(lines) if not _NO_HEADER.fullmatch(line)), 0)


def _is_total(cells: list[str]) -> bool:
    """A spreadsheet's totals row has its label before any figure, and no other text."""
    filled = [text for cell in cells if (text := cell.strip())]
    return bool(_TOTAL.fullmatch(filled[0])) and all(map(_FIGURE.fullmatch, filled[1:]))
