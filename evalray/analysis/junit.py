"""The result of `story_json` as JUnit XML, which CI systems show as tests."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from evalray.analysis.story import Row
from evalray.analysis.story_json import step_text

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Case(NamedTuple):
    name: str
    result: str | None  # the element that says how it ended; None if it passed
    message: str = ""
    text: str = ""
    place: dict[str, str] = {}


def junit_xml(name: str, report: Row, fail_under: float | None) -> bytes:
    cases = [_score(report, fail_under), *_checks(report), *map(_finding, report["findings"])]
    results = [case.result for case in cases]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = {"tests": str(len(cases))} | {total: str(results.count(result)) for total, result in counts.items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=name)
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", case.place, classname=name, name=case.name)
        if case.result:
            ElementTree.SubElement(element, case.result, message=case.message).text = case.text
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub(chr(0xFFFD), text)}\n'.encode()


def _score(report: Row, fail_under: float | None) -> _Case:
    score, outcome = report["score"], report["outcome"]
    if outcome != "scored":
        return _Case("score", "error" if score is None else "failure", outcome, report["reason"] or "")
    if fail_under is not None and score < fail_under:
        return _Case("score", "failure", f"the score {score:g} is under {fail_under:g}")
    return _Case("score", None)


def _checks(report: Row) -> Iterator[_Case]:
    for check in report["checks"]:
        message = f"expected {check['expected']}, found {check['found']}"
        yield _Case(check["name"] or check["check_id"], None if check["passed"] else "failure", message)


def _finding(finding: Row) -> _Case:
    name = f"{finding['kind']} at step {finding['step']}: {finding['element'] or finding['detail'][:80]}"
    place = {"file": finding["file"], "line": str(finding["line"])} if finding["file"] and finding["line"] else {}
    source = f"{finding['file']}:{finding['line']}  {finding['source'] or ''}" if place else None
    lines = (source, " → ".join(map(step_text, finding["steps"])), finding["traceback"], finding["hint"])
    text = "\n".join(filter(None, lines))
    return _Case(name, "skipped" if finding["minor"] else "failure", finding["detail"], text, place)
