"""Small model-written pages for the probes."""

WORKS = """<button id="works" onclick="n.textContent++">Add</button> <b id="n">0</b>"""

REACT = "".join(
    f'<script src="https://unpkg.com/{name}@18.3.1/umd/{name}.production.min.js"></script>'
    for name in ("react", "react-dom")
)

SPINNER = """<canvas id="logo" width="120" height="120"></canvas><script>
let angle = 0, speed = 0.1;
function spin() {
  const pen = logo.getContext("2d");
  pen.clearRect(0, 0, 120, 120);
  pen.fillRect(50 + 40 * Math.cos(angle), 50 + 40 * Math.sin(angle), 12, 12);
  angle += speed;
  requestAnimationFrame(spin);
}
spin();
</script>"""


def page(body, script=""):
    head = '<meta name="viewport" content="width=device-width"><title>App</title>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body><h1>App</h1>{body}<script>{script}</script></body>'


def found(exploration):
    """Each finding as "kind element", less the element's words."""
    assert exploration.failure is None
    return sorted(
        f"{each.kind} {(each.element or '').partition(' ')[0]}".strip() for each in exploration.trace.findings
    )


def effects(exploration, target):
    steps = [each for each in exploration.trace.steps if target in (each.target or "") and each.effect]
    return {channel for each in steps for channel in each.effect.split(",")}
