"""The store, `explain` and the viewer list what a finding causes under it."""

from evalray.cli import explain
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from support.commands import write_rows
from support.pages import page
from support.viewer import evaluate


async def test_a_missing_script_is_one_finding_with_its_dead_controls_under_it(browse, tmp_path, capsys):
    html = page('<button>Save</button><button>Load</button><script src="app.js"></script>') + "</html>"
    responses = write_rows(tmp_path / "answers.jsonl", [{"id": "t", "model": "m", "response": html}])
    left_out = (f"recipe.explore.{name}=null" for name in ("viewports", "accessibility"))
    store = await evaluate(Store.create(tmp_path / "store"), f"responses={responses}", *left_out)

    pairs = """SELECT findings.kind, count(consequences.kind) AS caused
    FROM findings LEFT JOIN consequences ON cause = findings.number GROUP BY ALL"""
    assert Reader(store).query(pairs).to_pylist() == [{"kind": "missing_asset", "caused": 2}]
    pictures = str(tmp_path / "pictures")
    explain.command(str(store.root), "m", "t", None, None, pictures, replay=False, visible=False, format="text")
    assert 'it causes   dead_control on button "Save"' in capsys.readouterr().out
    async with browse(store) as site:
        await site.open("/sample", model="m", task="t")
        assert "It causes 2 more" in await site.texts("summary")
        assert "Playwright test" in await site.texts("a[download]")
