"""The files of a project that an answer lists in code blocks, with or without their names."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from evalray.stages.extract.blocks import CodeBlock, safe_path, split_blocks
from evalray.stages.extract.drafts import latest_by_name
from evalray.stages.extract.frameworks import component_framework, is_bare_source, is_vue
from evalray.stages.extract.markup import Ending
from evalray.stages.extract.outline import outline

SCRIPT_ENDINGS = (".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".astro")
_IMPORT = re.compile(
    r"""(?:\bfrom\s*+|^[ \t]*+import\s*+|\bimport\(\s*+|\brequire\(\s*+)["']([^"'\s]{1,200}+)["']""", re.MULTILINE
)
_COMMENT = re.compile(r"^[ \t]*+(?://[^\n]*+|/\*.*?(?:\*/|\Z))", re.MULTILINE | re.DOTALL)
_SCRIPTS = ("js", "jsx", "ts", "tsx")
_KINDS = {
    **dict.fromkeys((*_SCRIPTS, "mjs", "cjs", "mts"), "script"),
    **dict.fromkeys(("css", "scss", "sass", "less", "postcss"), "style"),
    **dict.fromkeys(("html", "vue", "svelte", "astro", "svg", "xml"), "markup"),
    **dict.fromkeys(("json", "jsonc"), "data"),
    "md": "",
    "py": "python",
}
_PATH = rf"(?:[\w./@\[\]-]|(?<=/)\(\w++\)){{1,200}}\.(?:{'|'.join(_KINDS)})(?![\w/-]|\.\w)"
_NAME = re.compile(rf"(?<![\w./@\[\]-]){_PATH}", re.ASCII)
_NAME_LINE = re.compile(
    rf"^(?://|/\*|<!--)[ \t=-]*+(?:(?i:file(?:name)?): *+)?({_PATH})[ \t=-]*+(?:\([^\n]*+|\*/|>)?\r?\n",
    re.ASCII | re.MULTILINE,
)
_HEADING = re.compile(r"\s*+(?:#|\*\*|\d++\.|`|File)")
_LIBRARY_NAME = re.compile(r"(?:Next|Node|Vue|React|Three|Chart|D3|Express|Nuxt)\.js")
_TYPED = re.compile(r"^(?:export )?(?:interface \w|type \w++ =)|\buse(?:State|Ref)<|: React\.FC\b", re.MULTILINE)
_DEFINES = re.compile(r"^(?:export (?:default )?)?(?:function|class|const) ([A-Z]\w*+)", re.MULTILINE)
_DEFAULT = re.compile(r"^export default (?:function |class )?([A-Z]\w*+)", re.MULTILINE)
_MOUNTS = re.compile(r"\bcreateRoot\(|\bReactDOM\.render\(|\bcreateApp\(")
_IMPORTS_OWN_SCRIPT = re.compile(r"""\bfrom\s*+["']\.""")
_CONFIGS = {
    "vite.config.js": re.compile(r"""from ["']vite["']"""),
    "tailwind.config.js": re.compile(r"^(?:module\.exports =|export default) \{\s*+content:", re.MULTILINE),
}
_MOST_BLOCKS = 500


def imports_of(text: str) -> list[str]:
    return _IMPORT.findall(_COMMENT.sub("", text))


def mounts(text: str) -> bool:
    """Whether this script puts its component on the page by itself."""
    return bool(_MOUNTS.search(_COMMENT.sub("", text)))


def listed_files(text: str) -> tuple[dict[str, str], bool]:
    """The files, and whether one of them is cut off."""
    if is_bare_source(text):
        blocks = [CodeBlock("vue" if is_vue(text) else "jsx", text, None, Ending.COMPLETE)]
    else:
        blocks = list(split_blocks(text))[:_MOST_BLOCKS]
    blocks = [part for block in blocks for part in _named_parts(block)][:_MOST_BLOCKS]
    named = latest_by_name(blocks)
    loose = [block for block in blocks if not block.name]
    chosen = latest_by_name([replace(block, name=_guessed_name(block, named)) for block in loose]) | named
    files = _placed({name: block.text for name, block in chosen.items()})
    styles = [block for block in loose if block.language == "css"]
    files |= _style_files(files, [block.text for block in styles])
    return files, any(block.ending is Ending.CUT_OFF for block in (*chosen.values(), *styles))


def _named_parts(block: CodeBlock) -> Iterator[CodeBlock]:
    """One block may hold several files, each after a comment that names it."""
    marks = list(_NAME_LINE.finditer(block.text))
    if not marks or block.text[: marks[0].start()].strip():
        yield replace(block, name=_name_before(block))
        return
    for mark, following in zip(marks, [*marks[1:], None], strict=True):
        text = block.text[mark.end() : following.start() if following else None]
        yield replace(block, text=text, name=safe_path(mark[1]), ending=Ending.COMPLETE if following else block.ending)


def _name_before(block: CodeBlock) -> str | None:
    """From the fence, the line above it, or else the nearest heading."""
    lines = block.lead.rstrip().splitlines()
    heading = next((line for line in reversed(lines[:-1]) if _HEADING.match(line)), "")
    kind = _KINDS.get(block.language, block.language)
    for line in (block.info, *lines[-1:], heading):
        for name in _NAME.findall(line):
            ending = name.rpartition(".")[2]
            fits = not kind or _KINDS[ending] == kind or (kind == "script" and ending in ("vue", "astro", "json"))
            if fits and not _LIBRARY_NAME.fullmatch(name):
                return safe_path(name)
    return None


def _guessed_name(block: CodeBlock, named: Mapping[str, CodeBlock]) -> str | None:
    name = _usual_name(block)
    # A block without a name, beside the named file that it would be, is an excerpt.
    return None if name and _stem_and_kind(name) in map(_stem_and_kind, named) else name


def _stem_and_kind(path: str) -> tuple[str, str | None]:
    return posixpath.basename(path).partition(".")[0], _KINDS.get(path.rpartition(".")[2])


def _usual_name(block: CodeBlock) -> str | None:
    text, language = block.text, block.language
    if language == "json":
        return "package.json" if "ependencies" in text and text.lstrip().startswith("{") else None
    if block.is_document:
        return "index.html"
    framework = component_framework((language, text))
    if language in ("vue", "svelte") or (language == "html" and framework):
        return "src/App.svelte" if language == "svelte" else "src/App.vue"
    if language == "astro":
        return "src/pages/index.astro"
    if language not in (*_SCRIPTS, ""):
        return None
    if config := next((name for name, sign in _CONFIGS.items() if sign.search(text)), None):
        return config
    ending = "tsx" if language in ("ts", "tsx") or _TYPED.search(text) else "jsx"
    if mounts(text) and _IMPORTS_OWN_SCRIPT.search(text):
        return f"src/main.{ending}"
    if framework and (component := _DEFAULT.findall(text) or _DEFINES.findall(text)):
        return f"src/{'App' if 'App' in component else component[-1]}.{ending}"
    return f"src/App.{ending}" if framework and ("export default" in text or mounts(text)) else None


def _wanted(files: Mapping[str, str]) -> Iterator[str]:
    """The paths that pages load and scripts import, some without an ending."""
    for path, text in files.items():
        if path.endswith(".html"):
            yield from (posixpath.join(posixpath.dirname(path), script) for script in outline(text).files["js"])
        for target in imports_of(text) if path.endswith(SCRIPT_ENDINGS) else ():
            if target.startswith("."):
                yield safe_path(posixpath.join(posixpath.dirname(path), target))


def _placed(files: dict[str, str]) -> dict[str, str]:
    """Move a file that has no folder of its own, such as Header.jsx, to where another file looks for it."""
    if '"react-scripts"' in files.get("package.json", ""):
        homes = {"index.html": "public", "index.js": "src", "index.jsx": "src", "index.tsx": "src"}
        files = {posixpath.join(homes.get(path, ""), path): text for path, text in files.items()}
    asked = {posixpath.basename(path) for path in _wanted(files)}
    movable = [path for path in files if posixpath.dirname(path) in ("", "src") and _called(path) & asked]
    placed = unread = {path: text for path, text in files.items() if path not in movable}
    while unread:  # an importer has its place before what it imports does
        known = {alias for path in placed for alias in (path, posixpath.splitext(path)[0], posixpath.dirname(path))}
        targets, unread = [target for target in _wanted(unread) if target not in known], {}
        for folder, name in map(posixpath.split, targets):
            if path := next((candidate for candidate in movable if name in _called(candidate)), None):
                movable.remove(path)
                unread[posixpath.join(folder, posixpath.basename(path))] = files[path]
        placed = placed | unread
    return {path: files[path] for path in movable} | placed


def _called(path: str) -> set[str]:
    """The names by which a file can be imported."""
    name = posixpath.basename(path)
    return {name, posixpath.splitext(name)[0]} if name.endswith(SCRIPT_ENDINGS) else {name}


def _style_files(files: Mapping[str, str], styles: list[str]) -> dict[str, str]:
    """Style sheets without a name go to the imports that have no file."""
    missing = [path for path in dict.fromkeys(_wanted(files)) if path.endswith(".css") and path not in files]
    if len(missing) == len(styles):
        return dict(zip(missing, styles, strict=True))
    target = missing[0] if missing else "src/answer.css"
    return {target: "\n".join(styles)} if styles and target not in files else {}
