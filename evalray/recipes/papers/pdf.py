"""A PDF's text and pictures. The only code that knows PDFium."""

import io
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from evalray.recipes import UsageError, well_formed
from evalray.recipes.papers.layout import Span, page_text

MAX_BYTES = 64 << 20
_MAX_PAGES = 500
_MAX_GLYPHS = 30_000  # on a page
_WORDED = 40  # characters, on a page that has text
_GAP = 0.8  # in heights of a line: more than the space between two words, and less than a gutter
_RULER = 5  # numbers
_PICTURE_PIXELS = 1400
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PDFIUM = threading.Lock()  # it is not safe in two threads at once, even on two documents


@contextmanager
def _opened(pdf: bytes) -> Iterator[Any]:
    import pypdfium2
    from pypdfium2 import raw

    if b"%PDF-" not in pdf[:1024]:
        raise UsageError(f"this is not a PDF: {'it starts with ' + repr(pdf[:20]) if pdf else 'the file is empty'}.")
    with _PDFIUM:
        try:
            with pypdfium2.PdfDocument(pdf) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UsageError("the PDF is encrypted. Save a copy without its password.") from None
            raise UsageError(f"the PDF is damaged or cut short ({error}). Get it again.") from None


def require_text(pdf: bytes) -> None:
    """Raises a UsageError that says why, if `read_pages` could make nothing of the file."""
    from pypdfium2 import raw

    with _opened(pdf) as document:
        if len(document) > _MAX_PAGES:
            raise UsageError(f"the PDF has {len(document)} pages, and the limit is {_MAX_PAGES}.")
        texts = ["".join(page.get_textpage().get_text_range().split()) for page in document]
        bare = [at for at, text in enumerate(texts) if len(text) < _WORDED]
        if 3 * len(bare) > 2 * len(texts):
            if any(next(document[at].get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None) for at in bare):
                raise UsageError("the PDF is scanned: its pages are pictures with no text. Run OCR on it first.")
            raise UsageError("the PDF has no text on most of its pages. Export it again, or run OCR on it.")
    if 4 * sum(map(str.isalpha, text := "".join(texts))) < len(text):
        raise UsageError("the PDF's fonts do not say which letters they draw. Run OCR on it first.")


def read_pages(pdf: bytes) -> list[str]:
    """Each page's text in reading order, without running heads and the numbers of pages and lines."""
    with _opened(pdf) as document:
        pages = [_unnumbered(list(_spans(page.get_textpage()))) for page in document]
    margins = [_margins(spans) for spans in pages]
    repeats = Counter(text for margin in margins for text in set(margin.values()))
    running = {text for text, count in repeats.items() if not text or count >= max(3, len(pages) / 3)}
    texts = [
        page_text([each for each in spans if margin.get(each) not in running])
        for spans, margin in zip(pages, margins, strict=True)
    ]
    compounds = set(re.findall(r"(?=\b(\w+-\w+))", " ".join(texts).lower()))

    def rejoined(word: re.Match[str]) -> str:
        hyphen = "-" * (f"{word[1]}-{word[2]}".lower() in compounds)
        return f"{word[1]}{hyphen}{word[2]}"

    return [re.sub(r"\b([^\W\d]+)-\n([a-z]\w*)", rejoined, text) for text in texts]


def draw_pages(pdf: bytes, numbers: Sequence[int]) -> tuple[bytes, ...]:
    """As JPEG. Pages count from 0."""
    pictures = []
    with _opened(pdf) as document:
        for page in (document[number] for number in numbers):
            picture = page.render(scale=_PICTURE_PIXELS / max(page.get_size())).to_pil()
            picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=80)
            pictures.append(jpeg.getvalue())
    return tuple(pictures)


def _unnumbered(spans: list[Span]) -> list[Span]:
    """A manuscript for review has a ruler of numbers beside its text."""
    words = [each for each in spans if not each.text.isdigit()] or spans
    left, right = min((each.left for each in words), default=0), max((each.right for each in words), default=0)
    within = [each for each in spans if each.right > left and each.left < right]
    return within if len(spans) - len(within) >= _RULER else spans


def _margins(spans: list[Span]) -> dict[Span, str]:
    """The page's first and last line, each piece without its digits."""
    top, bottom = min((each.bottom for each in spans), default=0), max((each.top for each in spans), default=0)
    return {each: re.sub(r"[\d\s]", "", each.text) for each in spans if each.top < top or each.bottom > bottom}


def _spans(text: Any) -> Iterator[Span]:
    letters: list[str] = []
    box = (0.0, 0.0, 0.0, 0.0)
    for letter, place in _glyphs(text):
        if place is None:
            letters += " " * bool(letters)
            continue
        left, top, right, bottom = place
        height = max(bottom - top, box[3] - box[1])
        if letters and box[1] < (top + bottom) / 2 < box[3] and -height < left - box[2] < _GAP * min(height, 16):
            box = (box[0], box[1], max(right, box[2]), box[3]) if len(letters) > 1 else (box[0], top, right, bottom)
        else:
            yield from _span(letters, box)
            letters, box = [], place
        letters.append(letter)
    yield from _span(letters, box)


def _span(letters: list[str], box: tuple[float, float, float, float]) -> Iterator[Span]:
    if text := " ".join(well_formed("".join(letters)).split()):
        yield Span(_LIGATURE.sub(lambda each: unicodedata.normalize("NFKC", each[0]), text), *box)


def _glyphs(text: Any) -> Iterator[tuple[str, tuple[float, float, float, float] | None]]:
    """Those that run the way that most do, turned upright. A stamp along the margin does not. Spaces have no box."""
    from pypdfium2 import raw

    codes = [raw.FPDFText_GetUnicode(text, at) for at in range(min(text.count_chars(), _MAX_GLYPHS))]
    # PDFium gives 2 for the hyphen at the end of a line.
    letters = ["-" if code in (2, 0xAD, 0xFFFE) else chr(code) if 32 <= code < 0x110000 else " " for code in codes]
    turns = {
        at: round(raw.FPDFText_GetCharAngle(text, at) / (math.pi / 2)) % 4
        for at, letter in enumerate(letters)
        if not letter.isspace()
    }
    usual = max((counts := Counter(turns.values())), key=counts.__getitem__, default=0)
    for at, letter in enumerate(letters):
        if at not in turns:
            yield " ", None
        elif turns[at] == usual:
            left, bottom, right, top = text.get_charbox(at, loose=True)
            box = (left, -top, right, -bottom)
            for _ in range(usual):
                box = (box[1], -box[2], box[3], -box[0])
            yield letter, box
