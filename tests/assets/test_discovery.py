from evalray.assets import Assets, AssetSettings
from evalray.core.samples import App

PAGE = """
<link rel=preconnect href="https://cdn.jsdelivr.net"><a href="https://d3js.org">d3</a>
<link rel="stylesheet" href="//unpkg.com/theme@1.0.0/a.css?x=1&amp;y=2">
<script src='https://a-company.io/sdk.js'></script>
<script type="importmap">{"imports": {
  "engine": "https://unpkg.com/engine@1.0.0",
  "engine/addons/": "https://unpkg.com/engine@1.0.0/addons/"
}}</script>
<script type="importmap">{broken</script>
<script type="module" src="./main.js"></script>
"""
MAIN = """
import { Orbit } from "engine/addons/orbit.js";
import "./local.js";
fetch("https://unpkg.com/atlas@1.0.0/world.json");
fetch(`https://unpkg.com/flags@1.0.0/svg/${country}.json`);
"""


async def test_caches_all_that_a_run_would_ask_for(assets, shelf):
    shelf.publish("theme", "1.0.0", {"a.css": '@import url("https://unpkg.com/reset@1.0.0/b.css");'})
    shelf.publish("reset", "1.0.0", {"b.css": ""})
    engine = {
        "src/main.js": 'export*from"./core.js"',
        "src/core.js": "",
        "addons/orbit.js": "import 'engine'",
    }
    shelf.publish("engine", "1.0.0", engine, main="src/main.js")
    shelf.publish("atlas", "1.0.0", {"world.json": "{}"})
    shelf.publish("flags", "1.0.0", {"svg/fr.json": "[]"})

    found = dict(await assets.prefetch(App(files={"index.html": PAGE.encode(), "main.js": MAIN.encode()})))

    assert {url.removeprefix("https://"): asset.status for url, asset in found.items()} == {
        "unpkg.com/theme@1.0.0/a.css?x=1&y=2": 200,
        "unpkg.com/reset@1.0.0/b.css": 200,
        "a-company.io/sdk.js": 503,
        "unpkg.com/engine@1.0.0": 302,
        "unpkg.com/engine@1.0.0/src/main.js": 200,
        "unpkg.com/engine@1.0.0/src/core.js": 200,
        "unpkg.com/engine@1.0.0/addons/orbit.js": 200,
        "unpkg.com/atlas@1.0.0/world.json": 200,
    }
    offline = Assets(AssetSettings(offline=True))
    assert (await offline.resolve("https://unpkg.com/flags@1.0.0/svg/fr.json", "Fetch")).body == b"[]"
