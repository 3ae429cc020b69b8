"""Choose among the several versions of a page or a script that one answer can hold."""

import posixpath
import re
from collections.abc import Sequence

from evalray.stages.extract.blocks import CodeBlock
from evalray.stages.extract.markup import Ending
from evalray.stages.extract.outline import outline

_NOT_TEXT = re.compile(r"<title>[^<]*+|<[^<>]*+>", re.IGNORECASE)
_DECLARATION = re.compile(r"^(?:export |async )*+(?:function|class|const|let|var) ++([\w$]++)", re.MULTILINE)
_CODE_ELEMENTS = {"script", "style", "link"}
_MOST_PARTS = 50  # bounds the comparison of each part with the others


def choose_page(blocks: Sequence[CodeBlock]) -> CodeBlock | None:
    """The last complete document; failing that the longest one; failing that a fragment."""
    markup = [block for block in blocks if block.language == "html"]
    documents = _without_subpages([block for block in markup if block.is_document])
    fragments = [block for block in markup if not block.is_document]
    real = [block for block in documents if not _is_skeleton(block)]
    real = [block for block in real if not block.in_prose] or real
    if real:
        best = max(block.ending for block in real)
        drafts = [block for block in real if block.ending is best]
        return drafts[-1] if best is Ending.COMPLETE else _last_full_size(drafts)
    fragments = [block for block in fragments if not is_code_in_tags(block)] or fragments
    fragments = [block for block in fragments if not (block.name or "").endswith(".svg")] or fragments
    return _last_full_size(fragments or documents) if markup else None


def is_code_in_tags(block: CodeBlock) -> bool:
    """Whether it is only scripts and styles, given apart from the page that they belong to."""
    if block.language != "html" or block.is_document:
        return False
    elements = outline(block.text).elements
    return bool(elements) and elements <= _CODE_ELEMENTS


def current_parts(blocks: Sequence[CodeBlock]) -> list[CodeBlock]:
    """The blocks that make one file together. One that repeats another's names is a rewrite or an excerpt."""
    parts: list[tuple[CodeBlock, set[str]]] = []
    for block in blocks[:_MOST_PARTS]:
        names = set(_DECLARATION.findall(block.text)) or {block.text.strip().partition("\n")[0]}
        rivals = [part for part, its_names in parts if names & its_names]
        if rivals and _last_full_size([*rivals, block]) is not block:
            continue
        if not any(block.text.strip() in part.text for part, _ in parts):
            parts = [(part, its_names) for part, its_names in parts if not names & its_names]
            parts.append((block, names))
    return [part for part, _ in parts]


def latest_by_name(blocks: Sequence[CodeBlock]) -> dict[str, CodeBlock]:
    versions: dict[str, list[CodeBlock]] = {}
    for block in blocks:
        if block.name:
            versions.setdefault(block.name, []).append(block)
    return {name: _last_full_size(drafts) for name, drafts in versions.items()}


def _last_full_size(drafts: Sequence[CodeBlock]) -> CodeBlock:
    """The last one that is neither an excerpt, by its size, nor cut off."""
    longest = max(drafts, key=lambda draft: len(draft.text))
    full_size = (draft for draft in reversed(drafts) if 2 * len(draft.text) >= len(longest.text))
    return next((draft for draft in full_size if draft.ending is not Ending.CUT_OFF), longest)


def _without_subpages(documents: Sequence[CodeBlock]) -> list[CodeBlock]:
    """A site's other pages come after its home page, but are not later drafts of it."""
    names = [posixpath.basename(block.name or "") for block in documents]
    has_index = "index.html" in names
    entries: list[CodeBlock] = []
    entry_names: set[str] = {"", "index.html"}
    linked: set[str] = set()
    for block, name in zip(documents, names, strict=True):
        if name in entry_names or not (has_index or name in linked):
            entries.append(block)
            entry_names.add(name)
            linked.update(map(posixpath.basename, outline(block.text).links))
    return entries


def _is_skeleton(document: CodeBlock) -> bool:
    """As in an explanation of a page's structure: no element and no word of its own."""
    return not outline(document.text).elements and not re.search(r"\w", _NOT_TEXT.sub("", document.text))
