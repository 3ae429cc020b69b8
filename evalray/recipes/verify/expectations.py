"""Deciding an `expect` step from the page's text."""

import re
from collections.abc import Sequence

from evalray.exploring import Line, quoted
from evalray.recipes.verify.language import Expect


def text_of_page(lines: Sequence[Line]) -> str:
    """What stays on the page. A toast is left out, since "Milk was added" does not show that it was."""
    return " ".join(line.text for line in lines if not line.toast and line.role not in ("textbox", "image"))


def text_of_element(line: Line) -> str:
    return " ".join([line.text, str(line.facts.get("value", "")), *line.states])


def failure(expect: Expect, text: str) -> str | None:
    """How the expectation fails on this text, or None if it holds."""
    text = text.replace("|", " ")
    absent = [wanted for wanted in expect.shows if not _pattern(wanted).search(text)]
    present = [unwanted for unwanted in expect.lacks if _pattern(unwanted).search(text)]
    problems = [f"{quoted(wanted)} is not there" for wanted in absent]
    problems += [f"{quoted(unwanted)} is there" for unwanted in present]
    if expect.in_order and not absent and not _in_order(expect.shows, text):
        problems.append("they are in another order")
    return ", ".join(problems) or None


def _in_order(texts: Sequence[str], text: str) -> bool:
    start = 0
    for wanted in texts:
        if not (match := _pattern(wanted).search(text, start)):
            return False
        start = match.end()
    return True


def _pattern(wanted: str) -> re.Pattern[str]:
    """Whole words and whole numbers, with any space between: "paid" is not in "unpaid", nor "8" in "18" or "8.5"."""
    words = wanted.replace("|", " ").split()
    first, last = words[0][0], words[-1][-1]
    start = r"(?<!\d)(?<!\d[.,])(?<![\s(][-\u2212])" if first.isdigit() else "(?<![a-z])" * _is_latin(first)
    end = r"(?:\.0+)?(?!\d|[.,]\d)" if last.isdigit() else "(?![a-z])" * _is_latin(last)
    return re.compile(start + r"\s*".join(map(re.escape, words)) + end, re.IGNORECASE)


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()
