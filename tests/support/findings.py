from evalray.core.traces import Trace
from evalray.stages.explore.detectors import built_in_kinds


def with_finding(trace: Trace, name: str, *, step: int = 0, detail: str = "") -> Trace:
    """The trace, with one more finding of a built-in kind."""
    kind = built_in_kinds()[name]
    findings = (*trace.findings, kind.finding(step, detail))
    return trace.model_copy(update={"findings": findings, "kinds": trace.kinds | {name: kind}})
