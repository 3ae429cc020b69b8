"""A page whose async scripts work in a browser works here, in the same order on every load."""

import pytest

from evalray.stages.explore import FirstLook
from support.scripted import value

LIBRARY = "<script async src=library.js></script>"
FILES = {
    "library.js": "window.greet = () => console.log(window.settings?.word ?? 'hello')",
    "use.js": "greet()",
    "other.js": "",
    "below.js": "console.log(document.querySelector('#below').textContent)",
    "listener.js": "document.addEventListener('DOMContentLoaded', () => console.log('hello'))",
    "configured.js": "console.log(settings.word)",
}
SOUND = {
    "DOMContentLoaded": f"{LIBRARY}<script>addEventListener('DOMContentLoaded', () => greet())</script>",
    "load": f"{LIBRARY}<script>onload = () => greet()</script>",
    "deferred": f"{LIBRARY}<script defer src=use.js></script>",
    "module": f"{LIBRARY}<script type=module>greet()</script>",
    "inline, after the parser has waited": f"{LIBRARY}<script src=other.js></script><script>greet()</script>",
    "onload attribute": "<script async src=library.js onload=greet()></script>",
    "async module": "<script async type=module src=library.js></script><script type=module>greet()</script>",
    "needs the DOM below": "<script async src=below.js></script><script src=other.js></script><p id=below>hello</p>",
    "listens for DOMContentLoaded": "<script async src=listener.js></script>",
    "settings after it": "<script async src=configured.js></script><script>settings = {word: 'hello'}</script>",
    "in a frame": f'<iframe srcdoc="{LIBRARY}<script defer src=use.js></script>"></iframe>',
}


@pytest.mark.parametrize("name", SOUND)
async def test_a_sound_page_runs_without_an_error(explore, name):
    trace = (await explore(FILES | {"index.html": SOUND[name]}, FirstLook())).trace
    assert [(line.kind, line.text) for line in trace.logs] == [("log", "hello")]
    assert trace.real_time == ()


async def test_a_script_that_cannot_have_arrived_is_still_missed(explore):
    trace = (await explore(FILES | {"index.html": f"{LIBRARY}<script>greet()</script>"}, FirstLook())).trace
    assert [each.detail for each in trace.findings] == ["ReferenceError: greet is not defined"]


async def test_the_page_s_own_error_is_named_rather_than_the_late_script(explore):
    page = f"{LIBRARY}<script src=other.js></script><script>greet(); absent()</script>"
    trace = (await explore(FILES | {"index.html": page}, FirstLook())).trace
    assert [each.detail for each in trace.findings] == ["ReferenceError: absent is not defined"]


async def test_scripts_run_in_the_page_s_order_and_keep_their_attributes(open_tab):
    files = {f"{name}.js": f"order.push('{name}');" + "0;" * size for name, size in (("a", 10**5), ("b", 0), ("c", 0))}
    page = "<script>order = []</script><script async src=a.js></script><script defer src=b.js></script>"
    async with open_tab(files | {"index.html": f"{page}<script async defer src=c.js></script>"}) as tab:
        for _ in range(3):
            assert await value(tab, "order") == ["a", "b", "c"]
            await tab.load()
        attributes = await value(tab, "[...document.scripts].map((each) => [each.async, each.defer])")
        assert attributes[1:] == [[True, False], [False, True], [True, True]]
