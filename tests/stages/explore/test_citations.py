"""A finding cites the line that makes its element."""

import pytest

from evalray.core.findings import Finding
from evalray.core.samples import App
from evalray.stages.explore.citations import with_line

FILES = {
    "README.md": b"Share it, then Print it.",
    "data.js": b"const teams = ['Export'];\nconst actions = ['Print'];",
    "index.html": b"<p id='sum'>0</p>\n<button>\n  <svg></svg>\n  Export\n</button>",
}


@pytest.mark.parametrize(
    ("element", "place"),
    [
        ('p#sum "Export"', ("index.html", 1)),
        ('button "Export"', ("index.html", 4)),
        ('button "Print"', ("data.js", 2)),
        ('button "Share"', (None, None)),
    ],
)
def test_markup_comes_before_other_code_and_a_readme_is_never_cited(element, place):
    finding = with_line(Finding(kind="dead_control", step=0, detail="", element=element), App(files=FILES))
    assert (finding.file, finding.line) == place


@pytest.mark.parametrize(("detail", "file"), [('It shows "Changed".', "edit.html"), ("It does nothing.", None)])
def test_of_two_files_with_the_label_only_one_that_the_finding_quotes_is_cited(detail, file):
    files = {"index.html": b"<button>Save</button>", "edit.html": b"<button>Save</button><p>Changed</p>"}
    finding = Finding(kind="dead_control", step=0, detail=detail, element='button "Save"')
    assert with_line(finding, App(files=files)).file == file
