"""Put an app together from an answer's page and the blocks that go with it."""

import posixpath
import re
from collections.abc import Sequence

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import App
from evalray.stages.extract.blocks import CodeBlock, split_blocks
from evalray.stages.extract.drafts import choose_page, current_parts, is_code_in_tags, latest_by_name
from evalray.stages.extract.frameworks import (
    is_bare_source,
    is_vue,
    refuse_bundler,
    refuse_frameworks,
    server_framework,
)
from evalray.stages.extract.markup import Ending
from evalray.stages.extract.outline import code_size, outline

_DOCTYPE = "<!DOCTYPE html>\n"  # all that a fragment gets: a title or a language would earn it points
_MODULE = re.compile(r"^(?:import|export)\b(?!\()", re.MULTILINE)
_WORD = re.compile(r"[\w.@-]++")


def assemble(text: str) -> App:
    # An answer that is nothing but a component must not pass for the markup inside it.
    if is_bare_source(text):
        refuse_frameworks(None, [("", text)])
    blocks = list(split_blocks(text))
    page = choose_page(blocks)
    _refuse_unsupported(page, blocks)
    if page is None:
        raise Unscorable(Outcome.NO_APP, f"the answer holds no page. It starts: {text.strip()[:80]!r}")
    assembly = _Assembly(page, blocks)
    assembly.add_named_files()
    assembly.add_loose_code("css")
    assembly.add_loose_code("js")
    return assembly.app()


def _refuse_unsupported(page: CodeBlock | None, blocks: Sequence[CodeBlock]) -> None:
    code = [(block.language, block.text) for block in blocks]
    if page and not page.is_document and (page.text.lstrip().startswith("<template>") or is_vue(page.text)):
        refuse_frameworks(None, code)
    # Beside a page with a script of its own, a package.json is only a suggestion.
    if page is None or not outline(page.text).inline_size["js"]:
        refuse_bundler(text for language, text in code if language == "json" and "ependencies" in text)
    refuse_frameworks(page.text if page else None, code)


class _Assembly:
    def __init__(self, page: CodeBlock, blocks: Sequence[CodeBlock]) -> None:
        self._page = page
        self._outline = outline(page.text)
        self._blocks = [b for b in blocks if b is page or not server_framework((b.language, b.text))]
        self._files: dict[str, list[CodeBlock]] = {}
        self._tags: dict[str, list[str]] = {"head": [], "body": []}
        self._inlined: list[CodeBlock] = []

    def add_named_files(self) -> None:
        """Serve each named block that the page leads to, at the address where the page looks for it."""
        folder = posixpath.dirname(self._page.name or "")
        unserved: dict[str, dict[str, CodeBlock]] = {}  # by base name, then by path from the page's folder
        for name, block in latest_by_name([block for block in self._blocks if _is_file(block)]).items():
            path = name.removeprefix(f"{folder}/")
            if path != "index.html":
                unserved.setdefault(posixpath.basename(path), {})[path] = block
        for link in sorted(self._outline.links - {"index.html"}):
            if namesakes := unserved.get(posixpath.basename(link)):
                self._files[link] = [namesakes.pop(link) if link in namesakes else namesakes.popitem()[1]]
        # Imports, fetches and the links of other pages: a mention of the name is enough.
        unread = [self._page, *(blocks[0] for blocks in self._files.values())]
        while unread and unserved:
            for word in _WORD.findall(unread.pop().text):
                for path, block in unserved.pop(word, {}).items():
                    self._files.setdefault(path, [block])
                    unread.append(block)

    def add_loose_code(self, kind: str) -> None:
        """Give the remaining CSS or JavaScript to the files that the page lacks, or else add tags for it."""
        served = {block.name for blocks in self._files.values() for block in blocks if block.name}
        wanted = [path for path in dict.fromkeys(self._outline.files[kind]) if path not in self._files]
        languages = ("js", "jsx") if kind == "js" and self._outline.compiles_jsx else (kind,)
        nearby = self._nearby(languages, anywhere=bool(wanted))
        parts = current_parts([block for block in nearby if block.name not in served])
        if wanted and len(wanted) == len(parts):
            self._files.update((path, [part]) for path, part in zip(wanted, parts, strict=True))
        elif wanted and parts:
            # The app's own script comes after any library that the answer does not supply.
            self._files[wanted[-1]] = parts
        elif self._outweighs_page(parts, kind):
            self._add_file(parts, kind)
        in_tags = [block for block in self._nearby(("html",)) if _kind_in_tags(block) == kind]
        if self._outweighs_page(parts := current_parts(in_tags), kind):
            self._inlined += parts
            self._tags["head" if kind == "css" else "body"] += [part.text for part in parts]

    def app(self) -> App:
        files = {path: "\n".join(block.text for block in blocks) for path, blocks in self._files.items()}
        files["index.html"] = self._page_with_tags()
        used = [self._page, *self._inlined, *(block for blocks in self._files.values() for block in blocks)]
        return App(
            files={path: files[path].encode() for path in sorted(files)},
            cut_off=any(block.ending is Ending.CUT_OFF for block in used),
        )

    def _nearby(self, languages: Sequence[str], anywhere: bool = False) -> list[CodeBlock]:
        """The blocks that belong to this draft: those after its page, or else those before it."""
        groups: list[list[CodeBlock]] = [[]]
        after_page = 0
        for block in self._blocks:
            if block is self._page or (block.is_document and not block.in_prose and block.name == self._page.name):
                groups.append([])
                after_page = len(groups) - 1 if block is self._page else after_page
            elif block.language in languages:
                groups[-1].append(block)
        # What lies between two drafts belongs to the earlier, unless this one has nothing else to load.
        earlier = groups[:after_page] if anywhere or after_page == 1 else []
        return groups[after_page] or next(filter(None, reversed(earlier)), [])

    def _outweighs_page(self, parts: Sequence[CodeBlock], kind: str) -> bool:
        """Code smaller than the page's own is an excerpt or a tip, and running it could break the app."""
        loaded = (block for path in set(self._outline.files[kind]) for block in self._files.get(path, ()))
        own = self._outline.inline_size[kind] + sum(code_size(block.text) for block in loaded)
        return sum(code_size(part.text) for part in parts) > own

    def _add_file(self, parts: list[CodeBlock], kind: str) -> None:
        names = (f"answer{number or ''}.{kind}" for number in range(len(self._files) + 1))
        path = next(name for name in names if name not in self._files)
        self._files[path] = parts
        if kind == "css":
            self._tags["head"].append(f'<link rel="stylesheet" href="{path}">\n')
            return
        is_module = any(_MODULE.search(part.text) for part in parts)
        script_type = "text/babel" if self._outline.compiles_jsx else "module" if is_module else "text/javascript"
        self._tags["body"].append(f'<script type="{script_type}" src="{path}"></script>\n')

    def _page_with_tags(self) -> str:
        text, ends = self._page.text, self._outline.end_tags
        body_end = ends.get("body", ends.get("html", len(text)))
        head_end = min(ends.get("head", body_end), body_end)
        head, body = ("".join(self._tags[place]) for place in ("head", "body"))
        doctype = "" if self._page.is_document else _DOCTYPE
        return doctype + text[:head_end] + head + text[head_end:body_end] + body + text[body_end:]


def _is_file(block: CodeBlock) -> bool:
    """A fragment under the heading "index.html" is a piece of that file, not the file."""
    return block.language != "html" or block.is_document or (block.name or "").endswith(".svg")


def _kind_in_tags(block: CodeBlock) -> str | None:
    if not is_code_in_tags(block):
        return None
    return "js" if "script" in outline(block.text).elements else "css"
