import pytest

from evalray.browser.journal import Journal
from evalray.core.samples import App
from evalray.stages.explore.findings.omitted_code import in_journal


def omissions(source):
    return in_journal(Journal(), App(files={"index.html": f"<h1>Soup</h1>\n{source}".encode()}))


@pytest.mark.parametrize(
    "source",
    [
        "<ul><li>Lentils</li><!-- ... the other ingredients go here ... --></ul>",
        "<table><!-- rest of the table as before --></table>",
        '<section id="faq"><!-- FAQ content goes here --></section>',
        "// ... remaining code stays the same ...",
        "// Rest of the code",
        "<ul><li>Monday</li><!--\n Similar cards for the other days\n--></ul>",
        "const questions = [first, // ... 19 more questions\n]",
        "function save() { // TODO: write it\n} save()",
        "<section><h2>Reviews</h2><!-- Reviews go here --></section>",
        "<p>[Rest of the content goes here]</p>",
        "/* Other styles omitted for brevity */",
        "{/* ... existing code ... */}",
        "function draw() { /* Drawing logic goes here */ } draw()",
        "<!-- 其余代码保持不变 -->",
    ],
)
def test_a_comment_in_place_of_content_is_cited(source):
    (finding,) = omissions(source)
    assert (finding.file, finding.line) == ("index.html", 2)


@pytest.mark.parametrize(
    "source",
    [
        '<ul id="list"><!-- Items go here --></ul><script>document.getElementById("list").append(1)</script>',
        '<table><tbody><!-- Rows go here --></tbody></table><script>document.querySelector("table tbody")</script>',
        "<ul><li>Lentils</li><!-- Add more items as needed --></ul>",
        "// Draw the rest of the snake\ndraw()",
        "// ... existing code ...\ndraw()",
        "// Remove existing content\nclear()",
        "// The speed stays the same\nmove()",
        "// ...and then the remaining seconds\nshow()",
        "// Previous section\nback()",
        "/* Rest of the styles */ h2 { margin: 0 }",
        "<pre>function lesson() {\n// ... rest of the code\n}</pre>",
        "const sample = `\n// ... rest of the code\n`",
        "function unused() { /* Your code goes here */ }",
    ],
)
def test_an_ordinary_comment_is_not(source):
    assert omissions(source) == []


@pytest.mark.parametrize(
    "source",
    ["<!-- <script> -->", "<textarea><script></textarea>", "<script>tag = '<script>'</SCRIPT>", "<script-list>"],
)
def test_what_only_looks_like_an_open_script_is_none(source):
    assert omissions(source) == []
