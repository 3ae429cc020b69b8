"""A server's files in an answer's code blocks. Models leave out their names and their folders."""

import posixpath
import re

from evalray.stages.build.servers import node, python
from evalray.stages.extract.blocks import CodeBlock, safe_path, split_blocks
from evalray.stages.extract.listing import listed_files

_NAME = re.compile(r"(?<![\w./@-])[\w./-]{0,200}(?:\.(?:py|ejs|pug|hbs|sql|toml)|requirements\.txt)(?![\w/-]|\.\w)")
_LANGUAGES = {
    "py": ("py",),
    "txt": ("", "pip", "requirements"),
    "ejs": ("ejs", "html", ""),
    "hbs": ("hbs", "handlebars", "html"),
}
_TEMPLATE = re.compile(r"""(?:render_template|TemplateResponse|\brender)\([^"')]{0,40}+["']([\w./-]+\.html)["']""")
_STATIC = re.compile(r"""(?:express\.static|StaticFiles)\([^"')]{0,60}+["'](?:\./|/)?(\w++)["']""")
_SETTINGS_NAME = re.compile(r"(?<![\w.])(?:[\w-]{1,99}+/){0,9}\.env\b")
_SETTINGS = re.compile(r"(?:\s*+(?:#|[A-Z_][A-Z\d_]*+ ?=).*+)++\s*+")
_MOST_BLOCKS = 500


def may_list_a_server(text: str) -> bool:
    return bool(python.IMPORTS_A_SERVER.search(text) or node.IMPORTS_A_SERVER.search(text))


def server_files(text: str) -> dict[str, str]:
    blocks = list(split_blocks(text))[:_MOST_BLOCKS]
    if python.IMPORTS_A_SERVER.search(text) and "```" not in text:
        return {"app.py": text}
    named = {name: block.text for block in blocks if (name := _name(block))}
    files = {path: body for path, body in listed_files(text)[0].items() if body not in named.values()} | named
    for block in (block for block in blocks if block.text not in files.values()):
        if block.language == "py" and re.search(r"\b(Flask|FastAPI)\(", block.text):
            files |= (
                {}
                if any(path.endswith(".py") and "(__name__" in files[path] for path in named)
                else {"app.py": block.text}
            )
        elif block.language in ("js", "ts") and node.IMPORTS_A_SERVER.search(block.text) and ".listen(" in block.text:
            files |= (
                {} if any(".listen(" in body for body in files.values()) else {f"server.{block.language}": block.text}
            )
    return {_placed(path, files): body for path, body in files.items()}


def _name(block: CodeBlock) -> str | None:
    comment = first if (first := block.text.partition("\n")[0]).startswith(("#", "<!--", "--", "<%#")) else ""
    for line in (block.info, comment, *block.lead.rstrip().splitlines()[-1:]):
        if (settings := _SETTINGS_NAME.search(line)) and _SETTINGS.fullmatch(block.text):
            return settings[0]
        for name in _NAME.findall(line):
            ending = name.rpartition(".")[2]
            if block.language in _LANGUAGES.get(ending, (ending, "")):
                return safe_path(name)
    return None


def _placed(path: str, files: dict[str, str]) -> str:
    """A file with no folder goes where the server looks for it."""
    if "/" in path or path.endswith((".py", ".json", ".txt", ".env")):
        return path
    everything = "\n".join(files.values())
    templates = {posixpath.basename(name): name for name in _TEMPLATE.findall(everything)}
    if path.endswith(".html") and templates:
        return f"templates/{safe_path(templates.get(path, path))}"
    if path.endswith((".ejs", ".pug", ".hbs")):
        return f"views/{path}"
    if re.search(rf"""static["'],\s*+(?:filename|path)=["']/?{re.escape(path)}|static/{re.escape(path)}""", everything):
        return f"static/{path}"
    if re.search(rf"""send_static_file\(["']{re.escape(path)}""", everything):
        return f"static/{path}"
    sends = r"""(?:sendFile|send_file|send_from_directory|FileResponse)\([^"'\n]{0,40}+["'](?:\./|/)?(\w++)"""
    if sent := re.search(rf"""{sends}(?:/|["'], *+["']){re.escape(path)}["']""", everything):
        return f"{sent[1]}/{path}"
    is_the_servers = bool(
        re.search(r"\brequire\(|module\.exports", files[path]) or node.IMPORTS_A_SERVER.search(files[path])
    )
    folder = _STATIC.search(everything)
    return f"{folder[1]}/{path}" if folder and not is_the_servers and folder[1] not in ("dist", "build") else path
