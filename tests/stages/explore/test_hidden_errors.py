"""Errors that a page hides are found, and those that it means to catch are not."""

import pytest

from evalray.core.tasks import Task
from evalray.models import Models
from evalray.stages.explore import FirstLook, Probes
from evalray.stages.judge.rubric import FiveDimensions
from support.pages import REACT, WORKS, page

HIDDEN = {
    "toCsv is not defined": "try { toCsv() } catch {}",
    "reading 'length'": "try { shop.orders.length } catch (error) { console.error(error) }",
    "setting 'textContent'": "try { document.getElementById('sum').textContent = JSON.parse('1') } catch (e) {}",
    "shop.total is not a function": "try { shop.total() } catch { n.textContent = 'Something went wrong' }",
    "value.toFixed is not": "try { works.value.toFixed(2) } catch { n.textContent = 'Try again' }",
    "shop.push is not": "try { shop.push(JSON.parse(localStorage.getItem('shop'))) } catch {}",
    "Assignment to constant": "safely(() => { shop = {} })",
    "reading 'first'": "Promise.resolve().then(() => shop.guests.first).catch(() => {})",
    "reading 'late'": "(async () => { try { await later() } catch {} })()",
}
MEANT = [
    "try { JSON.parse(localStorage.getItem('shop')).items } catch {}",
    "try { JSON.parse('{') } catch {}",
    "try { new webkitAudioContext() } catch {}",
    "try { navigator.haptics.tap() } catch {}",
    "try { shop.siren.stop() } catch {}",
    "try { eval('2 + price') } catch { n.textContent = 'Error' }",
    "try { 'tea'.match(/[0-9]/)[0] } catch { n.textContent = 'Enter a number' }",
    "try { JSON.parse('5').map(String) } catch { n.textContent = 'Not a list' }",
    "try { parse([]) } catch { n.textContent = 'Not a sum' }",
    "try { new URL('tea') } catch { n.textContent = 'Not an address' }",
    "try { throw new TypeError('Enter a name') } catch (error) { console.error(error) }",
    "Promise.reject(new Error('Sold out')).catch(() => {})",
]
SHARED = """const shop = {};
function safely(work) { try { work() } catch {} }
function parse(tokens) { return tokens[0].type }
async function later() { await null; return shop.times.late }
"""

BOUNDARY = """class Guard extends React.Component {
  state = {};
  static getDerivedStateFromError() { return { broken: true } }
  render() { return this.state.broken ? "Something went wrong." : this.props.children }
}
const Orders = ({ orders }) => orders.map(String);
ReactDOM.createRoot(root).render(React.createElement(Guard, null, React.createElement(Orders)));"""
VUE = '<script src="https://unpkg.com/vue@3.4.38/dist/vue.global.prod.js"></script>'

SHADERS = """const gl = document.createElement("canvas").getContext("webgl");
function compile(kind, source) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  return shader;
}
function link(fragment) {
  const program = gl.createProgram();
  gl.attachShader(program, compile(gl.VERTEX_SHADER, "void main() { gl_Position = vec4(0.0); }"));
  gl.attachShader(program, compile(gl.FRAGMENT_SHADER, `precision mediump float;\\n${fragment}`));
  gl.linkProgram(program);
}
link("void main() { gl_FragColor = vec4(1.0); }");
link("void main() { gl_FragColor = vec4(0.5 * 2); }");
link("varying float glow; void main() { gl_FragColor = vec4(glow); }");
gl.getShaderParameter(compile(gl.VERTEX_SHADER, "void main() { gl_Position = nowhere; }"), gl.COMPILE_STATUS);"""


def with_buttons(actions):
    buttons = "".join(f"<button id=b{at}>Do {chr(65 + at)}</button>" for at in range(len(actions)))
    handlers = "".join(f"b{at}.onclick = () => {{\n{action}\n}};\n" for at, action in enumerate(actions))
    return page(WORKS + buttons, SHARED + handlers)


def errors(exploration):
    return [finding for finding in exploration.trace.findings if finding.kind == "uncaught_error"]


async def test_a_swallowed_mistake_is_found_at_its_control_and_a_meant_error_is_not(explore):
    found = errors(await explore(with_buttons([*HIDDEN.values(), *MEANT]), Probes(steps=30)))
    by_control = {finding.element.partition(" ")[0]: finding.detail for finding in found}
    assert len(found) == len(HIDDEN), by_control
    for at, words in enumerate(HIDDEN):
        assert words in by_control[f"button#b{at}"]


@pytest.mark.slow
async def test_hiding_an_error_earns_nothing(explore, blobs):
    async def score(action):
        trace = (await explore(with_buttons([action]), Probes())).trace
        return (await FiveDimensions()(Task(id="task"), trace, blobs.get, Models())).score

    hidden = [await score(f"try {{ toCsv() }} catch {{ {answer} }}") for answer in ("", "n.append('46')")]
    assert max(hidden) <= await score("toCsv()") < 70


@pytest.mark.slow
async def test_a_mistake_is_found_behind_a_finally_that_returns_or_the_second_argument_of_then(explore):
    hidden = {
        "toCsv is not defined": "try { toCsv() } finally { return }",
        "toPdf is not defined": "for (const row of [1]) try { toPdf(row) } finally { continue }",
        "reading 'first'": "Promise.resolve().then(() => shop.guests.first).then(null, () => {})",
        "reading 'late'": "function ignore() {}\nlater().then(() => n.append(1), ignore)",
    }
    meant = [
        "try { JSON.parse(localStorage.getItem('shop')).items } finally { return }",
        "try { n.append(1) } finally { return }",
        "Promise.reject(new Error('Sold out')).then(null, () => n.append('Sold out'))",
    ]
    found = errors(await explore(with_buttons([*hidden.values(), *meant]), Probes(steps=12)))
    by_control = {finding.element.partition(" ")[0]: finding.detail for finding in found}
    assert len(found) == len(hidden), by_control
    for at, words in enumerate(hidden):
        assert words in by_control[f"button#b{at}"]


async def test_a_start_that_fails_inside_a_try_is_found(explore):
    (error,) = errors(await explore(page(WORKS, "try {\nstart()\n} catch {}"), Probes()))
    assert (error.step, error.source) == (0, "start()")


async def test_muted_errors_are_found_and_the_pages_handlers_still_run(explore):
    script = """onerror = () => (console.log("heard"), true);
    addEventListener("error", (event) => event.preventDefault());
    onunhandledrejection = () => false;
    addEventListener("unhandledrejection", (event) => event.preventDefault());
    setTimeout(() => one());
    Promise.resolve().then(() => two());
    three()"""
    exploration = await explore(page("", script), FirstLook())
    assert sorted(finding.detail.split()[1] for finding in errors(exploration)) == ["one", "three", "two"]
    assert "heard" in [line.text for line in exploration.trace.logs]


@pytest.mark.parametrize(
    ("library", "script"),
    [
        pytest.param(REACT, BOUNDARY, id="error boundary"),
        pytest.param(VUE, "Vue.createApp({ template: '<p>{{ orders.map(String) }}</p>' }).mount(root)", id="template"),
        pytest.param(
            VUE,
            """const app = Vue.createApp({ template: "<p>Tea</p>", mounted() { this.orders.map(String) } });
            app.config.errorHandler = () => {};
            app.mount(root)""",
            id="silent hook",
        ),
    ],
)
async def test_what_a_framework_catches_is_found(explore, library, script):
    (error,) = errors(await explore(page(f"{library}<div id=root></div>", script), Probes()))
    assert error.detail == "TypeError: Cannot read properties of undefined (reading 'map')"


async def test_a_mistake_is_found_in_code_that_the_page_compiles(explore):
    code = "b0.onclick = () => { try { toCsv() } catch {} }; b1.onclick = () => { try { JSON.parse('{') } catch {} }"
    compiler = "document.body.appendChild(document.createElement('script')).text = source.text"
    body = (
        f'<button id=b0>Export</button><button id=b1>Load</button><script id=source type="text/babel">{code}</script>'
    )
    (error,) = errors(await explore(page(WORKS + body, compiler), Probes()))
    assert (error.element, error.detail) == ('button#b0 "Export"', "ReferenceError: toCsv is not defined")


async def test_shaders_that_do_not_compile_or_link(explore):
    findings = (await explore(page("", SHADERS), FirstLook())).trace.findings
    assert [(finding.kind, finding.detail.partition(":")[0], finding.line) for finding in findings] == [
        ("broken_shader", "a fragment shader does not compile", 15),
        ("broken_shader", "a vertex shader does not compile", 17),
        ("broken_shader", "the shaders do not link", None),
    ]
