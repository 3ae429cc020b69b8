"""A wrong result, from the default recipe to `explain` and the repairer."""

import json

from evalray.cli.main import main
from evalray.storage.reader import query
from evalray.storage.store import Store
from support.commands import write_rows
from support.evaluations import run_here
from support.model_server import ModelServer
from support.pages import page

LIST = """
const items = ["Buy milk", "Walk dog", "Pay rent"];
const draw = () => (list.innerHTML = items.map((item, at) =>
  `<li><span>${item}</span> <button onclick="items.splice(AT, 1); draw()">Delete</button></li>`).join(""));
draw();"""
SOUND, BROKEN = (page('<ul id="list"></ul>', LIST.replace("AT", at)) for at in ("${at}", "0"))


async def test_a_wrong_result_lowers_the_score_and_reads_like_a_bug_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    apps = [{"id": "t", "model": name, "response": app} for name, app in (("sound", SOUND), ("broken", BROKEN))]
    quick = ("recipe.explore.viewports=null", "recipe.explore.accessibility=null")
    with ModelServer(str) as server:
        await run_here(tmp_path, server, f"responses={write_rows(tmp_path / 'apps.jsonl', apps)}", *quick)
    store = Store.create(str(tmp_path / "store"))
    scores = {row["model"]: row["score"] for row in query(store, "FROM samples").to_pylist()}
    assert scores["broken"] < scores["sound"] - 5
    (finding,) = query(store, "FROM findings").to_pylist()
    assert (finding["model"], finding["kind"], finding["law"]) == ("broken", "wrong_result", "delete")
    assert finding["screenshot_before"] not in (None, finding["screenshot"])
    assert json.loads(finding["reproduction"])["expectation"] == {
        "that": "shows",
        "selector": "body",
        "text": "Buy milk",
    }
    assert main(["explain", "store", "broken", "t"]) == 0
    told = " ".join(capsys.readouterr().out.split())
    assert (
        'steps 1. Open the page 2. Click "Delete" in "Walk dog" expected only "Walk dog" goes '
        'happened "Buy milk" is gone, and "Walk dog" is still there before '
    ) in told
