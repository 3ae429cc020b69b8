"""Answers with no build set-up of their own, and what a failed build says."""

import pytest

from evalray.browser.tab import Tab, Visit
from evalray.core.outcomes import Outcome, Unscorable
from evalray.stages.build import template

COUNTER = """import { startTransition, useEffect, useState } from "react";
function Clock() {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => startTransition(() => setTicks((before) => before + 1)), 1000);
    return () => clearInterval(timer);
  }, []);
  return <p className="CLASSES">{ticks} ticks</p>;
}
"""


@pytest.fixture
def shown(pool, cached_assets):
    async def shown(app, expression, after=0):
        async with pool.lease() as browser, Tab(Visit(browser, cached_assets, app)) as tab:
            await tab.load()
            await tab.advance(after)
            return (await tab.call("steps.evaluate", expression, 1000))["value"]

    return shown


async def test_a_lone_component_runs_on_the_virtual_clock_with_its_tailwind(build, shown):
    app = await build(f"Here it is.\n```javascript\n{COUNTER.replace('CLASSES', 'p-4 font-bold')}```\n")
    state = "[document.body.innerText, getComputedStyle(document.querySelector('p')).padding].join()"
    assert await shown(app, state, after=30_500) == "30 ticks,16px"
    assert list(app.sources) == ["src/Clock.jsx"]


@pytest.mark.slow
async def test_a_component_with_its_own_styles_keeps_the_browsers_defaults(build, shown):
    app = await build(f"```jsx\n{COUNTER}```\n```css\np {{ color: red }}\n```\n")
    state = "['color', 'marginTop'].map((name) => getComputedStyle(document.querySelector('p'))[name]).join()"
    assert await shown(app, state) == "rgb(255, 0, 0),16px"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (COUNTER.replace("</p>", "</b>"), "src/App.jsx:8:"),
        (f'import "./Missing";\n{COUNTER}', 'Could not resolve "./Missing" from "src/App.jsx"'),
    ],
)
@pytest.mark.slow
async def test_a_failed_build_has_the_same_clean_log_each_time(build, source, told):
    logs = []
    for confined in (True, False):
        with pytest.raises(Unscorable) as raised:
            await build({"src/App.jsx": source}, sandbox=confined)
        assert raised.value.outcome is Outcome.BUILD_FAILED
        logs.append(raised.value.reason)
    assert (logs[0] == logs[1], told in logs[0], "/tmp" in logs[0], "node_modules" in logs[0]) == (
        True,
        True,
        False,
        False,
    )


def test_a_lone_page_of_the_pages_router_gets_tailwind():
    page = b'import Head from "next/head"; export default () => <p className="flex p-4 text-xl" />;'
    files, _ = template.complete({"pages/index.tsx": page}, {})
    assert files["pages/_app.js"].startswith(b'import "./../evalray-tailwind.css";')
