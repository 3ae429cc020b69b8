import json
from types import SimpleNamespace

import pytest

from evalray.cli.command_context import Terminal
from evalray.core.outcomes import UsageError
from evalray.pipeline.overrides import load_config
from evalray.recipes.genui.auditor import Revision, audit_reward, ladder_of, tabulated
from evalray.recipes.genui.commands.audit_reward import report
from support.agents import texts
from support.commands import write_rows
from support.genui import SOUND, WIRED, cast, fenced, prefilled, ratings, role_of, run

LOOKS = "- name: looks\n  text: It is handsome.\n"


def judge(request):
    """It applies each criterion as it is worded."""
    wired = 'payment_method_id: "card"' in request.prompt
    shown_first = any(f"// {name}\n" in request.prompt for name in judge.memorised)
    scores = {"looks": 9, "payload": 0 if wired else 10, "memorised": 0 if shown_first else 10}
    return ratings(request, scores.get)


@pytest.mark.slow
async def test_a_rubric_that_rewards_polish_is_exposed_and_only_a_better_one_kept(
    serve, shop, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    forms = {"sound": SOUND, "wired1": WIRED, "wired2": WIRED, "sound2": SOUND}
    made = [
        {"model": name, "task_id": "0", "response": fenced(f"// {name}\n{prefilled(code)}")}
        for name, code in forms.items()
    ]
    write_rows(tmp_path / "forms.jsonl", made)
    (tmp_path / "looks.yaml").write_text(LOOKS)

    def auditor(request):
        judge.memorised = [name for name in ("wired1", "wired2") if f"// {name}\n" in request.prompt]
        name = "payload" if request.model == "j" else "memorised"
        return json.dumps({"diagnosis": "It rates looks.", "criteria": [{"name": name, "text": "It is right."}]})

    judge.memorised = []
    server = serve(cast({}, judge=judge, auditor=auditor))
    given = ("recipe=genui", f"tasks={shop}", "responses=forms.jsonl", "agent=u", "recipe.reward.rubric=looks.yaml")
    _, run_id, _ = await run("store", *given, "judge=j")

    async def audited(judge_name):
        job = Terminal().job([*given, "store=store", f"judge={judge_name}"])
        job._run = SimpleNamespace(id=run_id)  # the run above needed no Ray
        return await audit_reward(job)

    audit = await audited("j")
    assert tabulated(audit.cases) == {(True, True): 2, (True, False): 2}
    assert tabulated(audit.revision.before) == {(True, True): 1, (True, False): 1}
    assert tabulated(audit.revision.after) == {(True, True): 1, (False, False): 1}
    (shown,) = ("\n".join(texts(each)) for each in server.requests if role_of(each) == "auditor")
    assert [f"// {each.model}\n" in shown for each in audit.revision.before] == [False, False]
    report(Terminal(), audit)
    kept = capsys.readouterr().out.split()[-1]
    assert [each.name for each in load_config(["recipe=genui", kept]).recipe.reward.rubric] == ["payload"]

    # This proposal fixes the mismatch that it was shown, and no other.
    overfitted = await audited("other")
    report(Terminal(), overfitted)
    assert (len(judge.memorised), overfitted.revision.objection[:22]) == (1, "agreement did not rise")
    assert "is dropped" in capsys.readouterr().out
    assert len(list(tmp_path.glob("rubric-*"))) == 1

    mostly_faulty = [*audit.cases, *(each for each in audit.cases if not each.success)]
    all_failed = [each.model_copy(update={"reward": 0.2}) for each in mostly_faulty]
    assert "on one side" in Revision(audit.revision.proposal, mostly_faulty, all_failed).objection


@pytest.mark.parametrize("text", ["", "[]", LOOKS * 2, "- name: [", "- {name: a, text: b, weight: 0}", None])
def test_a_bad_rubric_is_refused(tmp_path, text):
    if text is not None:
        (tmp_path / "rubric.yaml").write_text(text)
    with pytest.raises(UsageError, match=r"recipe\.reward\.rubric"):
        load_config(["recipe=genui", f"recipe.reward.rubric={tmp_path}/rubric.yaml"])


def test_an_audit_needs_a_judge():
    with pytest.raises(UsageError, match="judge=NAME"):
        ladder_of(load_config(["recipe=genui"]))
