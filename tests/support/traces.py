import pytest

from evalray.core.traces import Trace, TraceStep
from evalray.stages.explore.detectors import built_in_kinds

_BLOBS = {
    "start": b"<html><body><h1>Counter</h1><button>Add</button><p>Count: 0</p><script>secret()</script></body></html>",
    "added": b"<html><body><h1>Counter</h1><button>Add</button><p>Count: 1</p><script>secret()</script></body></html>",
    "first": b"\xff\xd8\xff1",
    "second": b"\xff\xd8\xff2",
}


@pytest.fixture
def counter():
    """A short trace of a working counter, and its evidence."""
    moves = [
        {"action": "load", "dom": "start", "screenshot": "first", "keyframe": True, "state": "a"},
        {"action": "hover", "target": "h1", "effect": "", "previous_state": "a", "state": "a"},
        {"action": "click", "target": 'button "Add"', "effect": "dom", "dom": "added", "screenshot": "second"}
        | {"previous_state": "a", "state": "b"},
    ]
    steps = tuple(TraceStep(step=at, episode="explore", time_ms=0, **move) for at, move in enumerate(moves))
    return Trace(steps=steps), _BLOBS.__getitem__


def with_finding(trace: Trace, name: str, *, step: int = 0) -> Trace:
    """The trace, with one more finding of a built-in kind."""
    kind = built_in_kinds()[name]
    findings = (*trace.findings, kind.finding(step, ""))
    return trace.model_copy(update={"findings": findings, "kinds": trace.kinds | {name: kind}})
