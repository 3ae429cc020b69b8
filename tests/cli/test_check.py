"""`evalray check` and `evalray mcp`, on one small page."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from mcp import Client, StdioServerParameters

from evalray.analysis.junit import junit_xml
from evalray.cli.main import main
from support.commands import COMMAND

PAGE = """<!doctype html><html lang="en"><title>Cups</title><main><h1>Cups</h1><p id="n">0</p>
<button id="less" onclick="n.textContent--">Less</button><button id="add">Add</button></main><script>
document.querySelector("#add")?.addEventListener("click", () => { cups.count++; });
</script></html>"""
FIXED = PAGE.replace("cups.count++", "n.textContent++")
WITHOUT_RAY = "import sys; from evalray.cli.main import main; sys.modules['ray'] = None; sys.exit(main())"


def test_a_broken_page_fails_a_job_with_its_steps_and_line(tmp_path):
    (tmp_path / "cups.html").write_text(PAGE)
    words = ["cups.html", "--fail-under", "90", "--format", "json", "--junit", "out/j.xml", "--out", "out", "seed=1"]
    done = subprocess.run([sys.executable, "-c", WITHOUT_RAY, "check", *words], cwd=tmp_path, capture_output=True)

    assert done.returncode == 3, done.stderr
    report = json.loads(done.stdout)
    (finding,) = report["findings"]
    assert report["outcome"] == "scored" and 0 < report["score"] < 90
    assert (finding["kind"], finding["line"], finding["element"]) == ("uncaught_error", 3, 'button#add "Add"')
    assert [finding["steps"][at]["action"] for at in (0, -1)] == ["load", "click"]
    assert (tmp_path / finding["screenshot"]).read_bytes().startswith(b"\xff\xd8")
    suite = ElementTree.parse(tmp_path / "out/j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "2")
    assert "cups is not defined" in suite.find("testcase[@line='3']/failure").get("message")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cups.html", "out"]


@pytest.mark.parametrize(
    ("text", "words", "code", "told"),
    [
        ("I cannot help.", [], 0, "no_app: 0.0"),
        ("I cannot help.", ["--fail-under", "0"], 0, "no_app"),
        ("I cannot help.", ["--fail-under", "1"], 3, "is under 1"),
        ("```php\n<?php echo 1;\n```", ["--fail-under", "1"], 1, "unsupported: no score"),
        ("", ["--fail-under", "nan"], 2, "from 0 to 100"),
        ("", ["store=here"], 2, "keeps no store"),
        ("", [f"tests={Path(__file__).parents[1]}/stages/specs/fixtures"], 2, "needs answer.spec.js"),
        ("", ["--junit", "page.html"], 2, "ends in .xml"),
    ],
)
def test_exit_codes(tmp_path, capsys, text, words, code, told):
    (tmp_path / "answer.md").write_text(text)
    assert main(["check", str(tmp_path / "answer.md"), *words]) == code
    assert told in "".join(capsys.readouterr())


@pytest.mark.parametrize(("name", "told"), [("no.html", "no file"), ("a.py", "project's folder"), ("*", "2 apps")])
def test_a_target_that_is_not_one_app_is_refused(tmp_path, capsys, name, told):
    (tmp_path / "a.py").touch()
    (tmp_path / "b.py").touch()
    assert main(["check", str(tmp_path / name)]) == 2
    assert told in capsys.readouterr().err


def test_a_pages_text_stays_text_in_junit():
    report = {"outcome": "harness_fault", "score": None, "reason": "</error>\x00\x1b&", "checks": [], "findings": []}
    suite = ElementTree.fromstring(junit_xml('"<a\ufffe', report, None)).find("testsuite")
    assert (suite.get("errors"), suite.find("testcase/error").text) == ("1", "</error>\ufffd\ufffd&")


async def test_the_sdks_client_checks_edits_and_replays(tmp_path: Path):
    page = tmp_path / "cups.html"
    page.write_text(PAGE)
    async with Client(StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ))) as client:

        async def say(tool, *, fails=False, **arguments):
            reply = await client.call_tool(tool, arguments)
            assert reply.is_error is fails, reply.content
            return reply.content[0].text

        assert {tool.name for tool in (await client.list_tools()).tools} == {"check", "replay", "screenshot"}
        found = await say("check", target=str(page))
        assert "1. uncaught_error" in found and "index.html:3" in found and len(found) < 600
        _, picture = (await client.call_tool("screenshot", {"step": 0})).content
        assert base64.b64decode(picture.data).startswith(b"\xff\xd8")

        page.write_text("\n\n" + PAGE)
        again = await say("replay", finding=1)
        assert again.startswith("Finding 1 is still there") and "index.html:5" in again
        page.write_text(PAGE.replace('<button id="add">Add</button>', ""))
        assert (await say("replay", finding=1)).startswith("Finding 1 is not reached")
        page.write_text(FIXED)
        fixed = await say("replay", finding=1)
        assert fixed.startswith("Finding 1 is fixed") and fixed.endswith("No new findings.")

        assert "no finding 9" in await say("replay", finding=9, fails=True)
        assert "no step 999" in await say("screenshot", step=999, fails=True)
        assert "no file or folder" in await say("check", target=str(tmp_path / "no.html"), fails=True)


def test_a_check_does_not_wait_for_the_store_s_libraries():
    script = "import sys, evalray.cli.check; print(*{'duckdb', 'pyarrow', 'ray'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == []
