"""Pointer lock and full screen."""

from evalray.interaction import inputs
from support.scripted import value

LOOK_AROUND = """<body style="margin: 0"><canvas id=view width=400 height=300></canvas>
<p id=sight style="position: absolute; left: 200px; top: 0; width: 50px; height: 300px"></p>
<button style="position: absolute; left: 500px; top: 0" onclick="heard.push('button')">Restart</button><script>
const heard = [];
view.onclick = () => (document.pointerLockElement ? heard.push("shot") : view.requestPointerLock());
view.onmousemove = (event) => document.pointerLockElement && heard.push([event.movementX, event.movementY]);
document.onpointerlockchange = () => heard.push(document.pointerLockElement?.id ?? "free");
document.onpointerlockerror = () => heard.push("refused");
view.requestPointerLock().catch(() => {});
</script>"""

SLIDE = """<body style="margin: 0"><button id=slide>Full screen</button><script>
const heard = [];
slide.onclick = async () => {
  await (document.fullscreenElement ? document.exitFullscreen() : slide.requestFullscreen());
  heard.push(innerWidth);
};
document.onfullscreenchange = (event) => heard.push([event.target.id, document.fullscreenElement?.id ?? null]);
</script>"""


async def test_a_locked_pointer_reports_its_moves_to_the_element_until_escape(open_tab):
    async with open_tab(LOOK_AROUND) as tab:
        assert await value(tab, "heard.splice(0)") == ["refused"]  # nobody has clicked yet
        await inputs.click(tab, (100, 100))
        await inputs.hover(tab, (130, 90))
        await inputs.click(tab, (210, 90))
        assert await value(tab, "heard.splice(0)") == ["view", [30, -10], [80, 0], "shot"]
        await inputs.click(tab, (510, 10))
        await inputs.press(tab, "Escape")
        await inputs.hover(tab, (100, 100))
        assert await value(tab, "heard") == [[300, -80], "button", "free"]
        assert not tab.visit.journal.real_time


async def test_full_screen_comes_and_goes(open_tab):
    async with open_tab(SLIDE) as tab:
        for _ in range(2):
            await inputs.click(tab, (10, 10))
            await tab.screenshot()
        assert await value(tab, "heard") == [["slide", "slide"], 1280, ["slide", None], 1280]
