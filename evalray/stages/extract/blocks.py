"""Split an answer into its pieces of code, fenced or bare, and find the file name given to each."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from evalray.stages.extract.markup import DOCUMENT, Ending, SearchableText, measure_markup

_ELEMENT = (
    r"<(?:head|body|meta|link|style|script|svg|canvas|div|main|section|article|header|nav|form|table"
    r"|h[1-6]|p|ul|ol|button|input|label|select|textarea|img|span|template)[\s>]"
)
_FENCE = r"(?<![`~])(?:`{3,}+|~{3,}+)"
_START = re.compile(
    rf"(?P<fence>{_FENCE})(?P<info>[^\n`<]{{0,200}}+)(?:\n|(?=<))"
    rf"|(?<!`)(?P<document>{DOCUMENT})"
    rf"|^[ \t]*+(?=<!doctype\s++html[^<>]*+>\s*+(?:<|\Z)|<html\b[^<>]*+>[ \t\r]*+$|{_ELEMENT})"
    rf"|(?<=: )(?={_ELEMENT})",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_END = re.compile(
    rf"(?:^[ \t]*+|(?<=[;}}]))(?P<fence>{_FENCE})(?P<label>\w*+)[ \t\r]*+$", re.IGNORECASE | re.MULTILINE
)
_DOCUMENT = re.compile(DOCUMENT, re.IGNORECASE)
_DOCUMENT_LINE = re.compile(rf"^{DOCUMENT}", re.IGNORECASE | re.MULTILINE)
_FRAGMENT = re.compile(rf"{_ELEMENT}|<!--|<\?xml[^<>]*+>\s*+<(?:svg|html|!)", re.IGNORECASE)
_ANY_TAG = re.compile(r"\A\s*+<[a-z!?]|</[a-z]", re.IGNORECASE)
_PREAMBLE = re.compile(r"(?:[\s\ufeff]++|<!--[^<>]*+>|<\?xml[^<>]*+>)*+")
_FILE_NAME = re.compile(r"(?<![\w./@-])[\w./@-]{1,200}\.([a-z]{1,7})(?![\w/-]|\.\w)", re.ASCII | re.IGNORECASE)
_NAME_COMMENT = re.compile(r"\s*+(?://|/\*|<!--|#)[ \t]*+(?:file(?:name)?: *+)?(\S++)[ \t]*+(?:\*/|-->)?\r?\n", re.I)
_CODE = re.compile(
    rf"<script\b|{DOCUMENT}|^(?:import|export|function|const) |```(?:[jt]sx?|javascript|vue)\b",
    re.IGNORECASE | re.MULTILINE,
)
_FENCED = re.compile(r"\s*+```\w*+\r?\n(.*)```\s*+", re.DOTALL)
_CDATA = re.compile(r"\s*+<!\[CDATA\[(.*)", re.DOTALL)
_LOOKS_LIKE = {
    "js": re.compile(r"^(?:function|const|let|var|import|class) .*[;{]\r?$|^(?:document|window)\.\w", re.MULTILINE),
    "css": re.compile(r"\A\s*+[^{}();=]{1,200}+\{\s*+[\w-]++\s*+:"),
}
_LANGUAGES = {
    **dict.fromkeys(("htm", "html5", "xhtml", "svg"), "html"),
    **dict.fromkeys(("javascript", "mjs"), "js"),
    **dict.fromkeys(("text", "txt", "plaintext", "markdown", "md", "code"), ""),
    "typescript": "ts",
    "python": "py",
    "react": "jsx",
}
_ENDINGS = ("html", "css", "js", "jsx", "ts", "tsx", "vue", "svelte", "json", "py", "csv", "glsl")


@dataclass(frozen=True)
class CodeBlock:
    language: str  # as a file ending
    text: str
    name: str | None
    ending: Ending
    is_document: bool = False
    in_prose: bool = False  # it starts within a sentence, as a quoted example does
    info: str = ""  # what follows its opening fence
    lead: str = ""  # the prose just before it


def split_blocks(text: str) -> Iterator[CodeBlock]:
    source = SearchableText(text)
    position = 0
    while start := _START.search(text, position):
        read = _fenced if start["fence"] else _bare
        lead = text[max(position, start.start() - 300) : start.start()]
        block, resume = read(source, start, lead)
        if block and block.text.strip() and (block.language != "html" or _ANY_TAG.search(block.text)):
            yield replace(block, info=start["info"] or "", lead=lead)
        position = max(resume, start.start() + 1)


def safe_path(name: str) -> str:
    """A relative path that stays inside the app, resolved as a browser resolves one from the root."""
    return posixpath.normpath("/" + name.replace("\\", "/").lstrip("/")).lstrip("/")


def follows_code(text: str, position: int) -> bool:
    """Whether a page or a script has begun before this place, so that what stands there may be part of it."""
    return bool(_CODE.search(text, 0, position))


def unwrapped(content: str) -> str:
    """A file's text, without a code fence or a CDATA section around all of it."""
    if cdata := _CDATA.fullmatch(content):
        content = cdata[1].rstrip().removesuffix("]]>").replace("]]]]><![CDATA[>", "]]>")
    return fenced[1] if (fenced := _FENCED.fullmatch(content)) else content


def _bare(source: SearchableText, match: re.Match[str], lead: str) -> tuple[CodeBlock | None, int]:
    start = match.start() if match["document"] else match.end()
    extent = measure_markup(source, start)
    in_prose = source.indent_before(start) is None
    text = source.text[start : extent.end]
    if not extent.is_document and "</" not in text and "/>" not in text and start > source.after_space(0):
        return None, extent.resume  # a sentence that starts with the name of an element
    if len(lead) == match.start() and _PREAMBLE.fullmatch(lead):
        text, in_prose = source.text[: extent.end], False
    name = _name_in(_last_line(lead), "html")
    return CodeBlock("html", text, name, extent.ending, extent.is_document, in_prose), extent.resume


def _fenced(source: SearchableText, match: re.Match[str], lead: str) -> tuple[CodeBlock | None, int]:
    info, start = match["info"].strip(), match.end()
    if source.indent_before(match.start()) is None and not info.isalnum():
        return None, start  # backticks in a sentence
    label = re.split(r"[\s:{,]", info.lower())[0].rpartition(".")[2]
    language = _LANGUAGES.get(label, label)
    first = source.after_space(start)
    is_markup = language in ("", "xml") and _FRAGMENT.match(source.text, first)
    if language == "html" or is_markup or (language != "php" and _DOCUMENT.match(source.text, first)):
        extent = measure_markup(source, start, match["fence"])
        text = source.text[start : extent.end]
        is_image = label == "svg" and not extent.is_document
        name = _name(info, text, lead, "svg" if is_image else "html")
        return CodeBlock("html", text, name, extent.ending, extent.is_document), extent.resume
    end, resume, ending = _code_end(source, start, match["fence"])
    if not language and source.find(_DOCUMENT_LINE, start, end):
        return None, start  # a stray fence, or one around the whole answer
    text = source.text[start:end]
    name = _name(info, text, lead, language)
    if not language and resume > end:
        guesses = (language for language, pattern in _LOOKS_LIKE.items() if pattern.search(text))
        language = name.rpartition(".")[2] if name else next(guesses, "")
    return CodeBlock(language, text, name, ending), resume


def _code_end(source: SearchableText, start: int, fence: str) -> tuple[int, int, Ending]:
    position = start
    while end := source.find(_CODE_END, position):
        if end["fence"].startswith(fence):
            # A labelled fence opens the next block: the model forgot to close this one.
            return end.start(), end.start() if end["label"] else end.end(), Ending.COMPLETE
        position = end.end()
    return len(source.text), len(source.text), Ending.CUT_OFF


def _name(info: str, text: str, lead: str, language: str) -> str | None:
    comment = _NAME_COMMENT.match(text)
    places = (info, comment[1] if comment else "", _last_line(lead))
    return next(filter(None, (_name_in(place, language) for place in places)), None)


def _name_in(line: str, language: str) -> str | None:
    for match in _FILE_NAME.finditer(line):
        ending = match[1].lower()
        fits = language in (ending, _LANGUAGES.get(ending)) or {ending, language} == {"js", "jsx"}
        if fits or (not language and ending in _ENDINGS):
            return safe_path(match[0])
    return None


def _last_line(prose: str) -> str:
    return prose.rstrip().rpartition("\n")[2]
