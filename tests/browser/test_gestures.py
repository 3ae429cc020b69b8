import json
import re
from importlib.resources import files


async def test_each_gesture_is_found_when_its_handler_is_a_property(open_tab):
    """The survey's short cut spells these out a second time."""
    source = (files("evalray.browser") / "js" / "gestures.js").read_text()
    types = sorted(set(re.findall(r'"(\w+)"', re.search(r"const EVENTS = \{(.*?)\};", source, re.DOTALL)[1])))
    page = "".join(f"<p id={each}>x</p><script>document.all.{each}.on{each} = Date</script>" for each in types)
    async with open_tab(f"<p id=plain>x</p>{page}") as tab:
        found = json.loads((await tab.call("controls.survey", []))["controls"])
    assert len(types) >= 18
    assert [each["path"] for each in found] == [f"#{each}" for each in types]
