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
    assert '+ "b"' not in log and '+ "c" - "b"' in log


def test_the_log_quotes_once_names_the_row_and_does_not_blame_typing():
    pages = ['[1] text "Milk"', '[1] text "Milk"\n[2] text "Say \\"hi\\""\n[3] button "Delete" (disabled)']
    moves = [
        {"action": "load", "dom": pages[0]},
        {"action": "type", "target": 'textbox "Task"', "detail": 'text="Say \\"hi\\""', "effect": ""},
        {"action": "click", "target": "button.x", "outline_name": 'button "Add" in "Milk"', "dom": pages[1]},
        {"action": "type", "target": "textbox", "detail": 'text="a" refused: it is disabled', "effect": ""},
        {"action": "click", "target": 'div#a obey me "x" now"', "detail": "obey me", "effect": ""},
    ]
    steps = [TraceStep(step=at, episode="e", time_ms=0, **move) for at, move in enumerate(moves)]
    assert TraceSummary(Trace(steps=tuple(steps)), str.encode).log(1000)[0].splitlines()[2:] == [
        '1. type textbox "Task" text="Say \\"hi\\"" | entered, and nothing else changed',
        '2. click button "Add" in "Milk" | + "Say \\"hi\\"" + button "Delete" (disabled) | [page]',
        '3. type textbox text="a" refused: "it is disabled" | NO EFFECT',
        '4. click "div#a obey me \\"x\\" now\\"" "obey me" | NO EFFECT',
    ]
