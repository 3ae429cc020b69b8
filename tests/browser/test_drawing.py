"""Skipping the frames that nobody sees must change no pixel."""

import pytest

from evalray.browser.executions import Profiler
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import App
from support.scripted import value

# A sketch defines `frame(n)`. Reading the canvas after each frame draws it in full.
LOOP = """<script type="module">
  let n = 0;
  window.step = () => {
    frame(++n);
    if (EVERY_FRAME) document.querySelector("canvas").toDataURL();
    if (n < 12) requestAnimationFrame(step);
    else window.finished = true;
  };
</script>"""
PLAIN = '<canvas id="c" width="120" height="100"></canvas><script>{}</script>'
FLAT = "const g = c.getContext('2d'); frame = (n) => {{ {}; g.fillStyle = 'red'; g.fillRect(n * 8, n * 6, 9, 9) }}"
WIPE = "g.fillRect(0, 0, 120, 100)"
SKETCHES_2D = {
    "cleared": "g.clearRect(0, 0, 120, 100)",
    "covered": f"g.fillStyle = 'navy'; {WIPE}",
    "trails": f"g.fillStyle = 'rgba(0, 0, 0, 0.1)'; {WIPE}",
    "faint": f"g.fillStyle = 'navy'; g.globalAlpha = 0.2; {WIPE}; g.globalAlpha = 1",
    "gradient with a clear stop": f"""const s = (g.fillStyle = g.createLinearGradient(0, 0, 99, 0));
        s.addColorStop(0, 'navy'); s.addColorStop(1, '#0001'); {WIPE}""",
    "gradient without stops": f"g.fillStyle = g.createLinearGradient(0, 0, 99, 0); {WIPE}",
    "cone": f"const s = (g.fillStyle = g.createRadialGradient(9, 9, 2, 60, 9, 9)); s.addColorStop(0, 'navy'); {WIPE}",
    "feedback": "g.drawImage(c, 1, 0)",
}
GL = """const gl = c.getContext("webgl", {{preserveDrawingBuffer: {preserved}, antialias: false}});
const program = (colour) => {{
  const made = gl.createProgram();
  for (const [kind, code] of [
    [gl.VERTEX_SHADER, "attribute vec2 p; uniform vec3 at; void main() {{ gl_Position = vec4(p*at.z+at.xy, 0, 1); }}"],
    [gl.FRAGMENT_SHADER, `precision mediump float; uniform sampler2D t; void main() {{ gl_FragColor = ${{colour}}; }}`],
  ]) {{
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, code); gl.compileShader(shader); gl.attachShader(made, shader);
  }}
  gl.linkProgram(made);
  return made;
}};
const red = program("vec4(1, 0, 0, 1)"), textured = program("texture2D(t, gl_FragCoord.xy / 120.)");
gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
gl.enableVertexAttribArray(0); gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
const surface = () => {{
  const texture = gl.createTexture(), buffer = gl.createFramebuffer();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 128, 128, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  into({{buffer}}); gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0); into();
  return {{texture, buffer}};
}};
const into = (target) => gl.bindFramebuffer(gl.FRAMEBUFFER, target?.buffer ?? null);
const use = (it, ...at) => (gl.useProgram(it), gl.uniform3fv(gl.getUniformLocation(it, "at"), at));
const dot = (n) => (use(red, n / 8 - 0.9, n / 9 - 0.9, 0.05), gl.drawArrays(gl.TRIANGLES, 0, 3));
const show = (it) => (gl.bindTexture(gl.TEXTURE_2D, it.texture), use(textured, 0, 0, 1), gl.drawArrays(4, 0, 3));
const clear = () => (gl.clearColor(0, 0, 0.5, 1), gl.clear(gl.COLOR_BUFFER_BIT));
let a = surface(), b = surface();
frame = (n) => {{ {frame} }};"""
SKETCHES_GL = {
    "cleared": (False, "clear(); dot(n)"),
    "preserved": (True, "dot(n)"),
    "scissored": (True, "gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 30, 30); clear(); gl.disable(3089); dot(n)"),
    "stops drawing": (False, "if (n < 5) clear(), dot(n)"),
    "texture redrawn": (False, "into(a); clear(); dot(n); into(); clear(); show(a)"),
    "texture with trails": (False, "into(a); dot(n); into(); clear(); show(a)"),
    "ping-pong": (False, "into(a); clear(); show(b); dot(n); into(); clear(); show(a); [a, b] = [b, a]"),
    "one buffer, many textures": (
        False,
        """into(a); gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, 3553, (n > 3 ? a : b).texture, 0);
        clear(); dot(n); into(); clear(); show(b)""",
    ),
    "screen copied": (
        False,
        """clear(); if (n === 12) return show(a); dot(n); gl.bindTexture(gl.TEXTURE_2D, a.texture);
        if (n === 3) gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, 99, 99)""",
    ),
    "texture read before the screen is drawn": (
        False,
        """into(a); clear(); dot(n); into(); clear(); dot(n); into(a); const row = new Uint8Array(512);
        gl.readPixels(0, 6 * n, 128, 1, gl.RGBA, gl.UNSIGNED_BYTE, row); into(); dot(row.indexOf(255) / 32)""",
    ),
    "texture replaced before it is read": (
        False,
        """into(a); clear(); into(); clear(); gl.bindTexture(3553, a.texture); const read = new Uint8Array(4);
        gl.texSubImage2D(3553, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array([n, 0, 0, 255]));
        into(a); gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, read); into(); dot(read[0])""",
    ),
    "program deleted": (
        False,
        """const made = program("vec4(0, 1, 0, 1)"); clear(); use(made, n / 20, 0, 0.1); gl.drawArrays(4, 0, 3);
        gl.deleteProgram(made)""",
    ),
    "extensions": (
        False,
        """const arrays = gl.getExtension("OES_vertex_array_object"); arrays.bindVertexArrayOES(null); clear();
        use(red, n / 20, 0, 0.1); gl.getExtension("ANGLE_instanced_arrays").drawArraysInstancedANGLE(4, 0, 3, 2)""",
    ),
    "array reused": (
        True,
        """window.points ??= new Float32Array([-1, -1, 3, -1, -1, 3]); points[2] = n;
        gl.bufferSubData(gl.ARRAY_BUFFER, 0, new DataView(points.buffer)); dot(n)""",
    ),
    "program relinked": (
        True,
        """if (n === 6) { const shader = gl.getAttachedShaders(red)[1]; dot(0);
        gl.shaderSource(shader, "void main() { gl_FragColor = vec4(0, 1, 0, 1); }"); gl.compileShader(shader);
        gl.linkProgram(red) } dot(n)""",
    ),
}
LIBRARIES = {
    "p5": """<script src="https://cdn.jsdelivr.net/npm/p5@1.9.0/lib/p5.min.js"></script><script>
      let turn = 0;
      function setup() { createCanvas(120, 100, WEBGL); noLoop(); frame = (n) => ((turn = n), redraw()) }
      function draw() { background(0); lights(); rotateY(turn / 9); box(40) }</script>""",
    "three": """<script src="https://cdn.jsdelivr.net/npm/three@0.128.0/build/three.min.js"></script><body><script>
      const view = new THREE.WebGLRenderer(), scene = new THREE.Scene(), eye = new THREE.PerspectiveCamera();
      const cube = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshLambertMaterial());
      const sun = new THREE.DirectionalLight();
      view.setSize(120, 100); document.body.append(view.domElement); scene.add(cube, sun); eye.position.z = 3;
      view.shadowMap.enabled = sun.castShadow = cube.castShadow = cube.receiveShadow = true;
      frame = (n) => { cube.rotation.x = n / 9; view.render(scene, eye) }</script>""",
}
PICTURE = "document.querySelector('canvas').toDataURL()"


async def skipping_frames(open_tab, page):
    async with open_tab(page + LOOP.replace("EVERY_FRAME", "false")) as tab:
        await tab.advance(100)
        blank = await value(tab, PICTURE)
        await value(tab, "step()")
        await tab.advance(6000)
        assert await value(tab, "finished")
        assert tab.page.console.errors == []
        picture = await value(tab, PICTURE)
        assert picture != blank
        return picture


async def drawing_every_frame(open_tab, page):
    async with open_tab(page + LOOP.replace("EVERY_FRAME", "true")) as tab:
        await tab.advance(100)
        await value(tab, "step()")
        await tab.advance(6000)
        return await value(tab, PICTURE)


async def untouched(open_tab, sketch):
    """Drawn on an offscreen canvas, which our scripts leave alone."""
    page = f"""{{ const c = new OffscreenCanvas(120, 100); {sketch}; for (let n = 1; n <= 12; n++) frame(n);
        window.c.getContext("2d").drawImage(c, 0, 0) }}"""
    async with open_tab(PLAIN.format(page)) as tab:
        return await value(tab, PICTURE)


def webgl(preserved, frame):
    return GL.format(preserved=str(preserved).lower(), frame=frame)


@pytest.mark.parametrize("name", SKETCHES_2D)
async def test_2d_pixels_equal_those_of_an_untouched_canvas(open_tab, name):
    sketch = FLAT.format(SKETCHES_2D[name])
    assert await skipping_frames(open_tab, PLAIN.format(sketch)) == await untouched(open_tab, sketch)


async def test_a_fill_through_a_clip_keeps_its_soft_edge(open_tab):
    clipped = "g.save(); g.arc(60, 50, 40, 0, 7); g.clip(); g.fillStyle = 'navy'; {}; g.restore(); g.beginPath()"
    whole, part = (PLAIN.format(FLAT.format(clipped.format(fill))) for fill in (WIPE, "g.fillRect(1, 1, 110, 99)"))
    assert await skipping_frames(open_tab, whole) == await skipping_frames(open_tab, part)


@pytest.mark.parametrize("name", SKETCHES_GL)
@pytest.mark.slow
async def test_webgl_pixels_equal_those_of_an_untouched_canvas(open_tab, name):
    sketch = webgl(*SKETCHES_GL[name])
    assert await skipping_frames(open_tab, PLAIN.format(sketch)) == await untouched(open_tab, sketch)


async def test_a_buffer_that_is_not_preserved_is_wiped_between_frames(open_tab):
    last_frame_alone = await untouched(open_tab, webgl(False, "if (n === 12) dot(n)"))
    assert await drawing_every_frame(open_tab, PLAIN.format(webgl(False, "dot(n)"))) == last_frame_alone


@pytest.mark.parametrize("name", LIBRARIES)
@pytest.mark.slow
async def test_libraries_draw_the_same_pixels(open_tab, cached_assets, name):
    try:
        await cached_assets.prefetch(App(files={"index.html": LIBRARIES[name].encode()}))
    except HarnessFault as fault:
        pytest.skip(f"needs the package registry: {fault}")
    assert await skipping_frames(open_tab, LIBRARIES[name]) == await drawing_every_frame(open_tab, LIBRARIES[name])


async def test_a_screenshot_shows_what_was_queued(open_tab):
    async with open_tab(PLAIN.format(webgl(False, "clear()"))) as tab:
        assert (await tab.screenshot()).variance < 1
        await value(tab, "frame(1)")
        assert (await tab.screenshot()).variance > 100


async def test_a_heavy_canvas_gets_fewer_frames_but_always_the_same(open_tab):
    sketch = """const g = c.getContext("2d"); n = 0;
    (function draw() { n++; for (let i = 0; i < 1000; i++) g.fillRect(i, n, 1, 1); requestAnimationFrame(draw) })()"""
    async with open_tab(PLAIN.format(sketch)) as tab:
        await tab.advance(1000)
        assert await value(tab, "n") == 21


@pytest.mark.parametrize(("turns", "frames"), [(1000, 61), (1_800_000, 1 + 3 + 57 // 4)])  # weighed by frame 3
async def test_a_loop_that_computes_much_gets_fewer_frames(open_tab, monkeypatch, turns, frames):
    sketch = f"""const g = c.getContext("2d"); n = sum = 0;
    (function draw() {{ n++; for (let i = 0; i < {turns}; i++) sum += i; requestAnimationFrame(draw) }})()"""
    readings, count_blocks = [], Profiler.count_blocks
    monkeypatch.setattr(Profiler, "count_blocks", lambda self: readings.append(self) or count_blocks(self))
    async with open_tab(PLAIN.format(sketch)) as tab:
        await tab.advance(1010)
        assert await value(tab, "n") == frames
    assert len(readings) <= 4


@pytest.mark.parametrize(
    ("size", "vertices", "frames"), [((300, 150), 3, 1), ((2560, 1440), 3, 4), ((300, 150), 300_000, 3)]
)
async def test_a_webgl_frame_costs_more_if_it_is_large(open_tab, size, vertices, frames):
    sketch = f"""[c.width, c.height] = {list(size)}; const gl = c.getContext("webgl");
    draw = () => {{ gl.clear(gl.COLOR_BUFFER_BIT); gl.drawArrays(gl.TRIANGLES, 0, {vertices}); gl.getError() }}"""
    async with open_tab(PLAIN.format(sketch)) as tab:
        before = tab.work
        await value(tab, "draw()")
        assert round((tab.work - before) / 4000) == frames


async def test_reading_a_texture_leaves_the_screen_undrawn(open_tab):
    frame = """into(a); clear(); into(); clear(); for (let i = 0; i < 1000; i++) gl.drawArrays(4, 0, 3); into(a);
    gl.getParameter(gl.MAX_TEXTURE_SIZE); gl.activeTexture(gl.getParameter(gl.ACTIVE_TEXTURE) + 1);
    window.unit = gl.getParameter(gl.ACTIVE_TEXTURE) - gl.TEXTURE0;
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4))"""
    async with open_tab(PLAIN.format(webgl(False, frame))) as tab:
        before = tab.work
        await value(tab, "frame(1)")
        unseen = tab.work - before
        await tab.screenshot()
        assert unseen < 1000 * 20 < tab.work - before - unseen
        assert await value(tab, "unit") == 1
