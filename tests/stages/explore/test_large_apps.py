"""An app's size costs it nothing and hides nothing, and our work on it has limits."""

from collections import Counter

import pytest

from evalray.browser import cdp
from evalray.browser.journal import Journal
from evalray.stages.explore import Accessibility, FirstLook, Probes
from support.pages import WORKS, found, page

FAULTS = """<button id="dead">Save</button> <p id="pale" style="color: #ddd">Pale</p>
<p id="sum"><script>document.write("Sum: " + 0 / 0)</script></p>"""
SOUND = '<label for="name">Name</label><input id="name"> <ul><li><a href="#name"><span>Go</span></a></li></ul>'


def limits(exploration):
    return [line.text for line in exploration.trace.logs if line.kind == "limit"]


@pytest.mark.parametrize("padding", ["<div></div>", '<i class="NUMBER" hidden>word</i>'])
@pytest.mark.slow
async def test_a_mass_of_elements_hides_no_fault_and_makes_none(explore, padding):
    mass = "".join(padding.replace("NUMBER", f"c{number}") for number in range(8000))
    body = f"{mass}<p>{'word ' * 5000}</p>{WORKS}{FAULTS}{SOUND}"
    exploration = await explore(page(body), Probes(steps=8), Accessibility())
    assert found(exploration) == ["accessibility p#pale", "bad_value p#sum", "dead_control button#dead"]
    assert len(limits(exploration)) == 2


async def test_an_app_s_answer_to_being_thinned_is_not_its_error(explore):
    script = "new MutationObserver(() => missing()).observe(document.querySelector('main'), {childList: true})"
    assert found(await explore(page(f"<main>{'<div></div>' * 4000}</main>", script), Accessibility())) == []


async def test_in_code_too_long_to_parse_a_stub_is_still_dead_and_a_guarded_handler_is_not(explore):
    script = f"""const filler = "{"x" * 1_100_000}"; let items = [];
        const later = () => {{ console.log("to do") }};
        const actions = {{ undo() {{ if (items.length) n.textContent = items.pop() }} }};
        stub.onclick = function () {{ later() }}; undo.onclick = actions.undo;"""
    buttons = '<button id="stub">Save</button> <button id="undo">Undo</button>'
    exploration = await explore(page(WORKS + buttons, script), Probes(steps=6))
    assert found(exploration) == ["dead_control button#stub"]
    assert (exploration.trace.function_coverage, len(limits(exploration))) == (None, 1)


async def test_a_reading_too_large_to_keep_gives_no_coverage_and_accuses_nothing(explore, monkeypatch):
    monkeypatch.setitem(cdp._MAX_REPLY_BYTES, "Profiler.takePreciseCoverage", 50_000)
    calls = "".join(f"(() => {number})();" for number in range(2000))
    script = f"let items = []; undo.onclick = () => {{ {calls} if (items.length) n.textContent = items.pop() }}"
    exploration = await explore(page(f'{WORKS}<button id="undo">Undo</button>', script), FirstLook(), Probes(steps=4))
    assert (found(exploration), exploration.trace.coverage, len(limits(exploration))) == ([], (), 1)


def test_requests_that_succeed_do_not_crowd_out_one_that_fails():
    journal = Journal()
    for number in range(2000):
        journal.request(f"https://example.com/{number}.png", "Image", 200, "stand_in", "")
    journal.request("http://app.localhost/absent.png", "Image", 404, "not_found", "")
    assert Counter(each.source for each in journal.requests.values()) == {"stand_in": 500, "not_found": 1}
