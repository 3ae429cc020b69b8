import pytest

from evalray.core.traces import Request, Trace
from support.traces import with_finding


@pytest.mark.parametrize(
    ("source", "kind", "step", "spoiled"),
    [
        ("unavailable", "uncaught_error", 2, True),
        ("altered", "blank_page", 3, True),
        ("unavailable", "uncaught_error", 1, False),
        ("unavailable", "accessibility", 2, False),
        ("not_found", "uncaught_error", 2, False),
    ],
)
def test_a_fault_that_follows_a_script_we_could_not_supply_spoils_the_trace(source, kind, step, spoiled):
    request = Request(step=2, url="https://a.test/a.js", kind="Script", status=None, source=source, detail="")
    trace = with_finding(Trace(requests=(request,)), kind, step=step)
    assert ("https://a.test/a.js" in (trace.spoiled or "")) == spoiled
