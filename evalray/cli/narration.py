"""A sample's story as lines of text."""

import json
from collections.abc import Callable, Iterator

from evalray.analysis.finding_kinds import stored_kinds
from evalray.analysis.story import Row, Story
from evalray.analysis.story_json import step_text
from evalray.core.outcomes import Outcome
from evalray.core.reproductions import Reproduction

Picture = Callable[[str, int], str]
"""Saves a screenshot, given its digest and its step, and says where."""
Lines = Iterator[str]

_WIDTH = 400
_LISTED = 12
_REASON_LINES = 40
_WAY_THERE = 6  # steps shown before a finding


def narrate(story: Story, picture: Picture, title: str | None = None) -> Lines:
    sample = story.sample
    score = "no score" if sample["score"] is None else f"{sample['score']:.1f} of 100"
    yield _brief(title or f"{sample['model']} · {sample['task_id']} · sample {sample['sample']}")
    yield f"{sample['outcome']}: {score}" + (f" on rubric {sample['rubric']}" if sample["rubric"] else "")
    yield from (f"  {line[:_WIDTH]}" for line in (sample["reason"] or "").splitlines()[:_REASON_LINES])
    if not Outcome(sample["outcome"]).final and not title:
        yield "It has no result yet. If its run has ended, repeat that command to finish it."
    sections = {
        "Asked for": iter([_brief(story.task["prompt"])] if story.task["prompt"] else []),
        **{section["section"]: _labelled(section["lines"] or []) for section in story.sections},
        "Extracted": _extracted(story),
        "Findings": _findings(story, picture),
        "Checks": _checks(story, picture),
        "Criteria": _rulings(story),
        "Console errors": _errors(story),
        "Score": _dimensions(story),
        "Repair": _rounds(story),
        **{f"Table {table}": _some(rows, _cells) for table, rows in story.plugin_rows().items()},
        "Coverage": _coverage(story),
        "Screenshots": _keyframes(story, picture),
    }
    for heading, section in sections.items():
        if lines := list(section):
            yield from ("", heading, *(f"  {line}" for line in lines))


def _brief(text: object) -> str:
    """On one line, so that a page's text cannot pass for ours."""
    line = " ".join(str(text).split())
    return line if len(line) <= _WIDTH else f"{line[:_WIDTH]}…"


def _some(rows: list[Row], lines: Callable[[Row], Lines]) -> Lines:
    for row in rows[:_LISTED]:
        yield from lines(row)
    if len(rows) > _LISTED:
        yield f"… and {len(rows) - _LISTED} more"


def _labelled(lines: list[Row]) -> Lines:
    return (f"{line['label']}{_brief(line['text'])}" for line in lines)


def _cells(row: Row) -> Lines:
    yield _brief(", ".join(f"{column}: {value}" for column, value in row.items() if value is not None))


def _extracted(story: Story) -> Lines:
    files = story.details["files"]
    yield from _some(files, lambda file: iter([_brief(f"{file['path']}, {file['bytes']:,} bytes")]))
    for answer in story.details["answers"] if not files else ():
        what = "no files" if story.sample["outcome"] == "no_app" else "nothing that was run"
        yield f"{what}, from an answer that begins: {_brief(answer['text'])}" if answer["text"] else what
    if story.sample["cut_off"]:
        yield "the answer was cut off"
    for request in story.details["requests"] if story.sample["degraded"] else ():
        if request["source"] in ("unavailable", "altered"):
            yield _brief(f"degraded, since we could not supply {request['url']}: {request['detail']}")
    if story.sample["real_time"]:
        yield f"this result can vary, since these ran on the real clock: {', '.join(story.sample['real_time'])}"


def _step(step: Row) -> str:
    return _brief(step_text(step))


def _way_there(story: Story, number: int) -> str:
    steps = story.steps_to(number)
    return " → ".join(["…"] * (len(steps) > _WAY_THERE) + [*map(_step, steps[-_WAY_THERE:])])


def _bug_report(report: Reproduction, finding: Row, picture: Picture) -> Lines:
    for number, step in enumerate(("Open the page", *report.steps), 1):
        yield f"    {'steps' * (number == 1):<12}{number}. {_brief(step)}"
    yield f"    expected    {_brief(report.expected)}"
    yield f"    happened    {_brief(report.happened)}"
    if finding["screenshot_before"]:
        taken_at = finding["step"] - len(report.steps) + report.before
        yield f"    before      {picture(finding['screenshot_before'], taken_at)}"


def _findings(story: Story, picture: Picture) -> Lines:
    kinds = stored_kinds(story.settings) if story.details["findings"] else {}
    about_markup = {name for name, kind in kinds.items() if kind.dimension == "code_quality"}

    def lines(finding: Row) -> Lines:
        report = finding["reproduction"] and Reproduction.model_validate_json(finding["reproduction"])
        summary = f'it breaks the law "{finding["law"]}"' if report else finding["detail"]
        yield _brief(f"{finding['kind']} at step {finding['step']}: {summary}")
        if finding["element"]:
            yield f"    element     {_brief(finding['element'])}"
        if finding["line"]:
            yield f"    source      {_brief(finding['file'])}:{finding['line']}  {_brief(finding['source'] or '')}"
        if report:
            yield from _bug_report(report, finding, picture)
        elif finding["kind"] not in about_markup:
            yield f"    steps       {_way_there(story, finding['step'])}"
        yield from (f"    server      {line[:_WIDTH]}" for line in (story.traceback(finding) or "").splitlines())
        if finding["screenshot"]:
            yield f"    screenshot  {picture(finding['screenshot'], finding['step'])}"
        for other in (row for row in story.details["consequences"] if row["cause"] == finding["number"]):
            place = f" on {other['element']}" if other["element"] else ""
            yield f"    it causes   {_brief(other['kind'] + place + ': ' + other['detail'])}"
        if kind := kinds.get(finding["kind"]):
            yield f"    to repair   {_brief(kind.hint)}"

    return _some(sorted(story.details["findings"], key=lambda row: row["kind"] in about_markup), lines)


def _checks(story: Story, picture: Picture) -> Lines:
    def lines(check: Row) -> Lines:
        yield _brief(f"failed {check['check_id']}" + (f": {check['name']}" if check["name"] else ""))
        if check["failed_at"]:
            yield f"    its step {check['failed_at']}  {_brief(json.dumps(check['written'], ensure_ascii=False))}"
        yield f"    expected    {_brief(check['expected'])}"
        yield f"    found       {_brief(check['found'])}"
        if check["screenshot"]:
            yield f"    screenshot  {picture(check['screenshot'], check['step'])}"

    if checks := story.details["checks"]:
        yield f"{sum(each['passed'] for each in checks)} of {len(checks)} pass"
    yield from _some([check | {"written": step} for check, step in story.failed_checks()], lines)


def _rulings(story: Story) -> Lines:
    def lines(ruling: Row) -> Lines:
        value = "no ruling" if ruling["value"] is None else f"{ruling['value']:.0%}"
        yield _brief(f"{value}: {ruling['criterion']}" + " (model-written)" * ruling["model_written"])
        if ruling["reason"]:
            yield f"    {_brief(ruling['reason'])} (steps {', '.join(map(str, ruling['steps'])) or 'none'})"
        for step in story.test_behind(ruling):
            yield f"    step {step['step']:<7}{_step(step)}"

    if rulings := story.details["rulings"]:
        yield f"{sum(each['value'] == 1 for each in rulings)} of {len(rulings)} are met in full"
    yield from _some([each for each in rulings if each["value"] != 1], lines)
    for episode in (each for each in story.details["episodes"] if each["flagged"]):
        yield _brief(f"the evidence of {episode['episode']} stops short: {episode['ended']}")


def _errors(story: Story) -> Lines:
    def lines(log: Row) -> Lines:
        yield _brief(f"step {log['step']}: {log['text']}" + (f" ({log['file']}:{log['line']})" if log["line"] else ""))

    return _some([each for each in story.details["logs"] if each["kind"] in ("error", "assert")], lines)


def _dimensions(story: Story) -> Lines:
    for each in story.details["dimensions"]:
        value = "not measured" if each["value"] is None else f"{each['value']:.0%}"
        yield f"{each['dimension']:<20}{value:>12}  {_brief(each['note'] or '')}".rstrip()


def _rounds(story: Story) -> Lines:
    for each in story.details["rounds"]:
        score = each["outcome"] or "not run" if each["score"] is None else f"{each['score']:.1f}"
        fate = f"refused: {each['refusal']}" if each["refusal"] else "the best" * each["best"]
        yield _brief(f"round {each['round']}, {each['operator'] or 'first answer'}: {score} {fate}")
    yield from (_brief(f"it stopped: {each['stop']}") for each in story.details["repairs"])


def _coverage(story: Story) -> Lines:
    def lines(file: Row) -> Lines:
        never = f"; never run: {', '.join(file['functions_not_run'])}" if file["functions_not_run"] else ""
        yield _brief(f"{file['file']}: {file['functions_run']} of {file['functions']} functions ran{never}")

    return _some([each for each in story.details["coverage"] if each["functions"]], lines)


def _keyframes(story: Story, picture: Picture) -> Lines:
    shot = [step for step in story.details["steps"] if step["screenshot"]]
    for step in [each for each in shot if each["keyframe"]] or shot[:1]:
        yield f"{picture(step['screenshot'], step['step'])}  {_step(step)}"
