"""From a coder's answer to a page. esbuild only rewrites the text: it resolves no import, and nothing runs here."""

import json
import re
from collections import defaultdict

from evalray.generating import Answer, App, fenced_blocks, without_reasoning
from evalray.recipes import HarnessFault, Unscorable, clipped, resource
from evalray.recipes.genui.rungs import FormError
from evalray.recipes.genui.toolchain import Toolchain, esbuild

MAX_SOURCE = 200_000
# In the order in which they run. No coverage is reported for vendor/, and none is counted: see `open_form`.
SCRIPTS = ("vendor/host.min.js", "vendor/icons.js", "vendor/form.js")
SOURCE = "Form.tsx"
_ICONS = "@mui/icons-material"
_IMPORTABLE = re.compile(
    r"react(/jsx-runtime)?|react-dom|@emotion/(react|styled)|@mui/(material|system|icons-material)(/\w+)*(\.js)?"
)
_DEFAULT_EXPORT = re.compile(r"\bexport\s+default\b|\bas\s+default\b")
_CODE = re.compile(r"^[ \t]*(import\b.*['\"{]|export |(const|function) \w+ ?[=(:]|<[A-Za-z!][^\n<]*>)", re.MULTILINE)
# esbuild prints each import in one way, at the start of a line.
_IMPORT = re.compile(r'^import (?:([\w$\s,{}*]+) from )?"([^"\n]+)";$', re.MULTILINE)


def component_in(answer: Answer) -> str:
    """The last fenced block that has a default export."""
    try:
        text = without_reasoning(answer.text).replace("\r\n", "\n")
    except Unscorable as end:
        raise FormError("no_code", end.reason) from None
    blocks = fenced_blocks(text)
    if whole := [block.code for block in blocks if block.closed and _DEFAULT_EXPORT.search(block.code)]:
        return whole[-1]
    if not (answer.files or _CODE.search(text) or any(block.code.strip() for block in blocks)):
        raise FormError("no_code", "the answer holds no code")
    if blocks and not blocks[-1].closed:
        raise FormError("incomplete", "the answer stops inside its code")
    raise FormError("wrong_format", "the answer has no fenced block of code with a default export")


def compile_form(source: str, toolchain: Toolchain) -> App:
    if len(source) > MAX_SOURCE:
        raise FormError("does_not_render", f"the component is longer than {MAX_SOURCE:,} characters")
    module = _transformed(toolchain, source, "--loader=tsx", "--jsx=automatic", "--format=esm")
    imports = _imports(module)
    icons = ",\n".join(f"{json.dumps(name)}: {toolchain.icons[name]}" for name in _icons(module, imports, toolchain))
    if foreign := [name for name in imports if not _IMPORTABLE.fullmatch(name)]:
        raise FormError(
            "does_not_render", f"{clipped(foreign[0], 200)} cannot be imported: only React and Material UI can"
        )
    script = _transformed(toolchain, module, "--format=cjs", "--supported:dynamic-import=false")
    scripts = (
        toolchain.host,
        f"evalrayForm.icons((createSvgIcon, _jsx, _jsxs, React) => ({{{icons}}}));".encode(),
        f"evalrayForm.mount({json.dumps(imports)}, function (module, exports, require) {{\n{script}}});".encode(),
    )
    tags = "".join(f'<script src="{name}"></script>' for name in SCRIPTS)
    page = resource(__name__, "page.html").strip().replace("<!-- scripts -->", tags)
    return App(files={"index.html": page.encode(), SOURCE: source.encode(), **dict(zip(SCRIPTS, scripts, strict=True))})


def _transformed(toolchain: Toolchain, source: str, *options: str) -> str:
    done = esbuild(toolchain.esbuild, source, f"--sourcefile={SOURCE}", *options)
    complaint = done.stderr.decode(errors="replace").strip()
    if done.returncode and "[ERROR]" in complaint:
        raise FormError("does_not_render", clipped(f"it does not compile: {complaint.partition('[ERROR] ')[2]}", 1000))
    if done.returncode:
        raise HarnessFault(f"esbuild ended with code {done.returncode}: {complaint[:300]}")
    return done.stdout.decode(errors="replace")


def _imports(module: str) -> dict[str, list[str]]:
    """The names that are taken from each module. Types and unused names are gone by now."""
    imports: dict[str, list[str]] = defaultdict(list)
    for clause, name in _IMPORT.findall(module):
        plain, _, braced = clause.partition("{")
        imports[name] += [each.split()[0] for each in braced.rstrip("}").split(",") if each.strip()]
        if whole := re.search(r"\* as ([\w$]+)", plain):
            imports[name] += re.findall(rf"(?<![\w$.]){re.escape(whole[1])}\.(\w+)", module) if name == _ICONS else []
        if re.match(r"[\w$]", plain):
            imports[name].append("default")
    return dict(imports)


def _icons(module: str, imports: dict[str, list[str]], toolchain: Toolchain) -> list[str]:
    """Every icon that the form could ask for, by a name in a string too if it imports them all."""
    paths = [name for name in imports if name.startswith(f"{_ICONS}/")]
    named = {*imports.get(_ICONS, ()), *(each.rpartition("/")[2].removesuffix(".js") for each in paths)}
    if unknown := sorted(named - toolchain.icons.keys()):
        detail = clipped(f"Material UI has no icon called {', '.join(unknown)}", 500)
        raise FormError("unknown_icon", detail, bonus=0.05 * (1 - len(unknown) / len(named)))
    quoted = re.findall(r'"(\w+)"', module) if re.search(rf'\* as \S+ from "{_ICONS}"', module) else []
    return sorted(named | (toolchain.icons.keys() & quoted))
