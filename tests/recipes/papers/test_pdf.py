import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from evalray.core.outcomes import UsageError
from evalray.recipes.papers.excerpts import fit, illustrated
from evalray.recipes.papers.pdf import draw_pages, read_pages, require_text
from support.pdfs import SHORT_PAPER, column, pdf_of

TWO_COLUMNS = [
    (200, 60, "A title that runs across the middle of the page"),
    *((x, y, f"{x}.{y}") for y in (80, 92) for x in (72, 200, 380, 480)),
    (72, 120, "1 Introduction"),
    *column(72, 140, "Left", 8),
    *column(320, 123, "Right", 9),
    (72, 300, "Figure 1: A caption that is as wide as the page, and so runs across the gutter between the columns."),
    *column(72, 330, "Lower left", 6),
    *column(320, 330, "Lower right", 1),
]
THREE_COLUMNS = [line for x in (40, 220, 400) for line in column(x, 80, f"From {x}", 5)]
RUN_IN = [(72, 60, "the last line of a paragraph ends here."), (72, 76, "A heading that is run into its text.")]
RUN_IN += [(260, 76, "And the text that follows on the same line"), (72, 88, "goes on " * 12 + "below.")]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.randoms(), st.sampled_from([TWO_COLUMNS, THREE_COLUMNS, RUN_IN]), st.booleans())
def test_text_is_read_in_order_however_it_was_drawn(random, lines, sideways):
    [text] = read_pages(pdf_of(random.sample(lines, len(lines)), sideways=sideways))
    assert text.split() == " ".join(line[2] for line in lines).split()


def test_running_heads_and_page_numbers_go_and_broken_words_are_joined():
    bodies = ["an inter-", "the event-", "event-driven code"], ["action here", "driven loop", "stays"]
    pages = [
        [(72, 30, "Journal of Waves"), (72, 100, first), (72, 112, second), (300, 760, f"{at + 1}")]
        for at, (first, second) in enumerate(zip(*bodies, strict=True))
    ]
    assert read_pages(pdf_of(*pages)) == ["an interaction here", "the event-driven loop", "event-driven code\nstays"]


def test_line_numbers_go():
    lines = column(72, 80, "Body", 6)
    [text] = read_pages(pdf_of([*lines, *((30, y, f"{at:03}") for at, (_, y, _) in enumerate(lines))]))
    assert text.splitlines() == [line[2] for line in lines]


def test_the_real_paper_reads_in_order(shared_data):
    pages = read_pages((shared_data / "papers" / "i-webgenbench.pdf").read_bytes())
    text = " ".join(" ".join(pages).split())
    marks = ["Abstract", "1 Introduction", "Figure 1:", "2 Related Work", "3.1 Data", "Table 2:", "6 Conclusion"]
    assert (places := [text.index(each) for each in marks]) == sorted(places)
    assert "Interactivity. Figure 4 compares" in text
    assert "arXiv:" not in pages[0]
    assert "Limitations" in fit(pages, 50_000)[-1000:]


def scan():
    Image.new("L", (200, 300), 200).save(file := io.BytesIO(), "PDF")
    return file.getvalue()


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Sign in to download</html>", "not a PDF: it starts with b'<html>"),
        (SHORT_PAPER[:200], "damaged"),
        (pdf_of(column(72, 72, "Secret", 5), trailer=LOCK), "encrypted"),
        (scan(), "scanned"),
        (pdf_of([]), "no text"),
        (pdf_of([(72, 72, "!#$%&*+ 12" * 9)]), "fonts"),
        (pdf_of(*[[]] * 501), "501 pages"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(UsageError, match=cause):
        require_text(data)


def test_a_long_paper_loses_its_references_and_then_its_middle():
    pages = [
        "Start\n" + "a" * 5000,
        "b" * 900 + "\nFigure 2: Kept.\n\n" + "b" * 5000 + "End",
        "References\n" + "c" * 5000,
    ]
    assert fit(pages, 20_000).endswith("c")
    assert fit(pages, 12_000).endswith("bEnd") and "left out" not in fit(pages, 12_000)
    short = fit(pages, 3000)
    assert len(short) <= 3000 and short.startswith("Start") and "Figure 2: Kept." in short and short.endswith("End")


def test_pages_with_figures_are_the_first_to_be_drawn():
    assert illustrated(["a", "Table 1: t", "as Figure 1 shows", "Fig. 1. f"], 2) == [1, 3]
    [picture] = draw_pages(SHORT_PAPER, [0])
    assert Image.open(io.BytesIO(picture)).convert("L").getextrema()[0] < 50
