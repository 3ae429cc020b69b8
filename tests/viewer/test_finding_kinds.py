"""A store is read without the plug-in whose kind of finding it holds."""

import sys

from evalray.cli.main import main
from evalray.storage.store import Store
from support.commands import page, write_rows
from support.viewer import evaluate

PLUGIN = """
from evalray.exploring import Activity, FindingKind, Trace

TYPO = FindingKind(name="typo", explanation="A word is misspelt", hint="Spell it <b>well</b>", cost=0.3, minor=True)


class Proofreading(Activity):
    finding_kinds = (TYPO,)

    async def __call__(self, tab, task, models):
        return Trace(findings=(TYPO.finding(0, "teh"),))
"""


async def test_explain_and_the_viewer_show_the_kind_of_a_plug_in_that_is_gone(browse, tmp_path, monkeypatch, capsys):
    (tmp_path / "proofreading.py").write_text(PLUGIN)
    responses = write_rows(tmp_path / "answers.jsonl", [{"id": "t", "model": "m", "response": page()}])
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path)
        store = await evaluate(
            Store.create(tmp_path / "store"),
            f"responses={responses}",
            *(f"recipe.explore.{name}=null" for name in ("viewports", "probes", "accessibility")),
            "+recipe.explore.proofread._target_=proofreading.Proofreading",
        )
    del sys.modules["proofreading"]

    assert main(["explain", str(store.root), "m", "t", "--out", str(tmp_path / "pictures")]) == 0
    assert "Spell it <b>well</b>" in capsys.readouterr().out
    async with browse(store) as site:
        await site.open("/sample", model="m", task="t")
        assert "typo" in await site.texts('.chip.warn[title="A word is misspelt"]')
        assert "To repair: Spell it <b>well</b>" in await site.texts("p.muted")
