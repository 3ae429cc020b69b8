from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.traces import Trace, TraceStep
from evalray.stages.judge.messages import blockquote
from evalray.stages.judge.snapshots import page_lines
from evalray.stages.judge.trace_summary import TraceSummary


def test_html_is_read_without_its_code_and_its_hidden_parts():
    html = """<html><head><title>T</title><style>p {}</style></head><body><h1>Tip <b>jar</b></h1>
    <div hidden><div>no</div><input>no</div><p style="display: none">no</p><dialog>no</dialog>
    <input type="number" value="3" disabled=""><script>if (a < b) no()</script><p>A &lt; B</p></body></html>"""
    assert page_lines(html.encode()) == ["[h1] Tip jar", "[input type=number value=3 disabled]", "A < B"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.integers(2, 200))
def test_every_line_of_a_quotation_is_marked(text, limit):
    assert all(line.startswith((">", "…")) for line in blockquote(text, limit).splitlines())
    assert len(blockquote(text, limit)) <= limit


def test_a_change_is_not_credited_to_a_move_that_may_not_have_made_it():
    moves = [
        ("load", None, "a"),
        ("click", "dom", None),
        ("click", "dom", "b"),
        ("hover", "", None),
        ("click", "dom", "c"),
    ]
    steps = [
        TraceStep(step=at, episode="e", action=action, effect=effect, dom=dom, time_ms=0)
        for at, (action, effect, dom) in enumerate(moves)
    ]
    log, _ = TraceSummary(Trace(steps=tuple(steps)), str.encode).log(1000)
    assert "+ b" not in log and '"+ c - b"' in log
