"""What using an app showed, in words for the repairer. Whatever the page or the task wrote is quoted as JSON."""

from collections.abc import Iterable, Iterator, Mapping

from evalray.exploring import Finding, Trace, TraceStep, quoted
from evalray.generating import fenced
from evalray.judging import Task, Verdict
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.sources import AppSources

_MOST = 25  # lines of one section
_LONGEST = 1500  # characters of one quotation
_MOVES_BEFORE = 4


def excerpt(text: object) -> str:
    whole = str(text)
    return quoted(whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}…")


def section(title: str, lines: Iterable[str], most: int = _MOST) -> str:
    items = list(dict.fromkeys(lines))
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return "\n".join([f"## {title}\n", *(f"- {each}" for each in [*items[:most], *more])]) if items else ""


def diagnose(attempt: Attempt, task: Task, sources: AppSources, points: Mapping[str, tuple[float, float]]) -> str:
    trace, verdict = attempt.trace or Trace(), attempt.verdict
    ended = f"## It could not be used: {attempt.outcome}\n\n{fenced(attempt.reason or '')}"
    cut_off = attempt.app is not None and attempt.app.cut_off
    errors = (f"{excerpt(log.text)}{_place(log.file, log.line)}" for log in trace.logs if log.kind == "error")
    lacking = (
        excerpt(request.url)
        for request in trace.requests
        if request.source == "unavailable" and request.kind == "Script"
    )
    parts = [
        section(f"Score: {attempt.score:.0f} of 100", _dimensions(verdict, trace, points)) if verdict else ended,
        "The source is cut off before its end." if cut_off else "",
        section("Findings", (_finding(finding, trace) for finding in trace.causes)),
        section("What these findings mean, and how to repair them", _hints(trace)),
        section("Console errors", errors),
        section("Scripts that could not be loaded here", lacking),
        section("Failed checks (each starts from a fresh load at 1280x720)", _failed_checks(trace, task)),
        section("Criteria that are not met", _unmet(verdict)),
        section("Checks that pass, and must go on passing", _passed_checks(trace), 2 * _MOST),
        section("Code that never ran (it may be unreachable, or only untried)", _unrun(trace, sources)),
    ]
    return "\n\n".join(filter(None, parts))


def what_went_wrong(candidate: Attempt, parent: Attempt) -> str:
    """A clause on a candidate that lost, so that the next one need not repeat it."""
    if candidate.verdict is None:
        return f". It ended in {candidate.outcome}: {excerpt(candidate.reason)}"
    then, now = (
        [f"{finding.kind}: {finding.detail}" for finding in trace.findings]
        + [f"fails {check.name or check.check_id}" for check in trace.checks if not check.passed]
        for trace in (parent.trace or Trace(), candidate.trace or Trace())
    )
    new = [fault for fault in now if fault not in then]
    return f". New in it: {', '.join(map(excerpt, new[:3]))}" if new else ""


def keyframes(attempt: Attempt, most: int) -> list[TraceStep]:
    """The first screen, the last viewport, which is the phone's, and others spread over the app's use."""
    steps = attempt.trace.steps if attempt.trace else ()
    distinct = {step.screenshot: step for step in reversed(steps) if step.keyframe and step.screenshot}
    frames = sorted(distinct.values(), key=lambda step: step.step)
    fixed = [*frames[:1], *[step for step in frames[1:] if step.action == "resize"][-1:]][:most]
    in_use = [step for step in frames[1:] if step.action != "resize"]
    room = min(most - len(fixed), len(in_use))
    return fixed + [in_use[(at + 1) * len(in_use) // room - 1] for at in range(room)]


def move(step: TraceStep) -> str:
    return " ".join([step.action, *(excerpt(text) for text in (step.target, step.detail) if text)])


def _dimensions(verdict: Verdict, trace: Trace, points: Mapping[str, tuple[float, float]]) -> Iterator[str]:
    if verdict.dimensions.get("usable", 1) != 1:
        yield f"most points are lost because {verdict.notes.get('usable')}"
    for name, (earned, possible) in points.items():
        note = f": {excerpt(verdict.notes[name])}" if name in verdict.notes else ""
        yield f"{name} {earned:.1f} of {possible:.1f}{note}"
    if (tried := trace.measurements.get("controls_tried")) is not None:
        silent = "" if trace.measurements.get("responses") else "; no move changed anything on the page"
        yield f"{tried:g} controls were tried, and {trace.measurements.get('controls_failing', 0):g} failed{silent}"


def _place(file: str | None, line: int | None) -> str:
    return f" at {excerpt(f'{file}:{line}')}" if file and line else ""


def _finding(finding: Finding, trace: Trace) -> str:
    text = (
        finding.kind + (f" on {excerpt(finding.element)}" if finding.element else "") + f": {excerpt(finding.detail)}"
    )
    text += _place(finding.file, finding.line) + (f", the line {excerpt(finding.source)}" if finding.source else "")
    if caused := trace.consequences(finding)[:_MOST]:
        named = (excerpt(f"{effect.kind} {effect.element or effect.detail}") for effect in caused)
        text += f". Repair this first, as it causes: {', '.join(named)}"
    if not trace.kind_of(finding).shows_moves:
        return text
    moves: list[str] = []
    for step in reversed(trace.steps[: finding.step + 1][-_MOVES_BEFORE:]):
        moves.insert(0, move(step))
        if step.action == "load":
            break
    return f"{text}. Seen after: {', '.join(moves)}" if moves else text


def _hints(trace: Trace) -> Iterator[str]:
    kinds = (kind for kind in trace.kinds.values() if kind.hint_in_prompt)
    return (f"{kind.name}: {kind.explanation.rstrip('.')}. {kind.hint}" for kind in kinds)


def _failed_checks(trace: Trace, task: Task) -> Iterator[str]:
    steps = {check.id: check.steps for check in task.checks}
    tests = {check.id: check.test for check in task.checks}
    for result in sorted((check for check in trace.checks if not check.passed), key=lambda check: -check.weight):
        if test := tests[result.check_id]:
            failure = f"{excerpt(result.name)} fails at {excerpt(result.expected)}: {excerpt(result.found)}"
            yield "\n".join([failure, *(f"  {line}" for line in test.source.splitlines())])
            continue
        written = (step.model_dump_json(exclude_defaults=True)[:_LONGEST] for step in steps[result.check_id])
        yield "\n".join(
            [
                f"{excerpt(result.name or result.check_id)} fails at step {result.failed_at}: "
                f"expected {excerpt(result.expected)}, found {excerpt(result.found)}",
                *(f"  {number}. {step}" for number, step in enumerate(written, 1) if number <= _MOST),
            ]
        )


def _passed_checks(trace: Trace) -> Iterator[str]:
    return (excerpt(check.name or check.check_id) for check in trace.checks if check.passed)


def _unmet(verdict: Verdict | None) -> Iterator[str]:
    for ruling in verdict.rulings if verdict else ():
        if ruling.value is not None and ruling.value < 1:
            yield f"{excerpt(ruling.criterion)}: {excerpt(ruling.reason)}"


def _unrun(trace: Trace, sources: AppSources) -> Iterator[str]:
    for file in trace.coverage:
        lines = sources.texts.get(file.file, "").split("\n")
        for function in file.functions_not_run:
            name, _, number = function.rpartition(":")
            text = "".join(lines[int(number) - 1 : int(number)]).strip()[:120]
            yield f"function {excerpt(name)}{_place(file.file, int(number))}" + (f": {excerpt(text)}" if text else "")
    for file in trace.coverage:
        if file.lines_not_run:
            yield f"statements of {excerpt(file.file)} on lines {', '.join(map(str, file.lines_not_run[:60]))}"
