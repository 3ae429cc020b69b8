import json
import math

import pytest

from evalray import api
from evalray.core.outcomes import UsageError
from support.agents import pictures
from support.commands import rows, write_rows
from support.evaluations import run_here
from support.judges import judging, role_of, text_of
from support.model_server import Completion, Error, ModelServer, in_turn
from support.pages import WORKS, page
from support.papers import SPECIFICATION, component
from support.pdfs import SHORT_PAPER

SPECIFIED = json.dumps(SPECIFICATION)
QUICK = ("judge=j", "recipe.explore.probes.steps=1")
IDEA = page('<input id="d" type="range" oninput="o.textContent = this.value"><p id="o"></p>')
SPLIT = {
    "blocks": [
        {"name": "Idea", "content": "First.", "interactions": [1]},
        {"name": 'Wave"</script>', "content": "Second.", "interactions": [2, 3]},
    ]
}


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "waves.pdf").write_bytes(SHORT_PAPER)
    return f"tasks={tmp_path / 'waves.pdf'}"


def asked(server, role):
    return [each for each in server.requests if role_of(each) == role]


@pytest.mark.slow
async def test_a_broken_build_is_mended_in_a_later_round(tmp_path, paper):
    broken, store = component("Wave", broken=True), tmp_path / "store"
    menders = {"late": in_turn("Sorry.", broken, component("Wave")), "never": in_turn(broken)}
    script = judging(
        specifier=SPECIFIED,
        writer=lambda request: component("Wave", works=False) if request.model == "dead" else broken,
        mender=lambda request: menders[request.model](request),
    )
    with ModelServer(script) as server:
        await run_here(tmp_path, server, "recipe=iwebgen", paper, "models=[late,never,dead]", *QUICK)
    assert rows(store, "SELECT model, outcome, score FROM samples ORDER BY 1") == [
        ("dead", "scored", 37),
        ("late", "scored", 37),
        ("never", "build_failed", 0),
    ]
    [specifier] = asked(server, "specifier")
    assert "Body line 29" in specifier.prompt and len(pictures(specifier)) == 1
    assert len({each.prompt for each in asked(server, "writer")}) == 1
    assert all("App.tsx:" in each.prompt and "setDamping" in each.prompt for each in asked(server, "mender"))
    rounds = "SELECT model, list(built ORDER BY round) FROM build_repairs GROUP BY 1 ORDER BY 1"
    assert rows(store, rounds) == [("late", [False, False, True]), ("never", [False] * 5)]
    rates = "built_at_once, built, apps_mutating, apps_responding, controls_mutating, controls_responding"
    assert rows(store, f"SELECT {rates} FROM paper_rates ORDER BY model") == [
        (1, 1, 1, 0, 1, 0),  # React writes a slider's value to its attribute, which the paper's rule counts
        (0, 1, 1, 1, 1, 1),
        (0, 0, 0, 0, None, None),
    ]
    assert rows(store, "SELECT model, responded FROM controls") == [("dead", False), ("late", True)]
    assert rows(store, "SELECT DISTINCT criterion_id, model_written FROM rulings ORDER BY 1")[2] == ("i3", True)


@pytest.mark.slow
async def test_the_best_looking_variant_loses_if_it_is_dead(tmp_path, paper):
    def variant(request):
        if "Idea: First." in request.prompt:
            return component("Idea", broken=True)
        return component("Pretty", works=False) if request.body["temperature"] == 0.2 else component("Plain")

    def ranker(request):
        return Completion("Yes", logprobs=[{"Yes": math.log(0.1), "No": math.log(0.9)}])

    script = judging(specifier=SPECIFIED, splitter=json.dumps(SPLIT), block=variant, mender=IDEA)
    settings = ("recipe=papervoyager", paper, "models=m", "recipe.temperatures=[0.2,0.7]", *QUICK)
    looks = in_turn(*(Completion("Yes", logprobs=[{"Yes": math.log(p), "No": math.log(1 - p)}]) for p in (0.99, 0.01)))

    def serve(request):
        if role_of(request) != "ranker":
            return script(request)
        return looks(request) if "Second." in request.prompt else ranker(request)

    with ModelServer(serve) as server:
        [result] = await run_here(tmp_path, server, *settings)
    assert result.outcome == "scored", result.attempt.reason
    store = tmp_path / "store"
    variants = "SELECT block, built, responding, round(yes, 2), chosen FROM variants ORDER BY block, variant"
    assert rows(store, variants) == [
        (1, True, 1, 0.1, True),
        (1, False, None, None, False),
        (2, True, 0, 0.99, False),
        (2, True, 1, 0.01, True),
    ]
    # One block is a page and one a component. They use the same id, and both work in the merged app.
    assert rows(store, "SELECT action, count(*) FROM controls WHERE responded GROUP BY 1 ORDER BY 1") == [
        ("click", 2),
        ("slide", 2),
    ]
    assert "Plain" in text_of(asked(server, "reviewer")[0]) and "Pretty" not in result.attempt.answer.text
    assert rows(store, "SELECT built_at_once, built FROM paper_rates") == [(0, 1)]


@pytest.mark.slow
async def test_a_specification_is_fitted_to_its_writer_and_can_be_edited_and_fed_back(tmp_path, shared_data):
    def specifier(request):
        if pictures(request):
            return Error(500, "image input is not supported")
        return Error(400, "maximum context length exceeded") if len(request.prompt) > 30_000 else SPECIFIED

    store, settings = tmp_path / "store", ("recipe=iwebgen", "models=m", *QUICK)
    with ModelServer(judging(specifier=specifier, writer="No.")) as server:
        await run_here(tmp_path, server, *settings, f"tasks={shared_data / 'papers'}")
        [(whole, read, seen)] = rows(store, "SELECT characters, characters_read, pages_seen FROM paper_specifications")
        assert (whole > 70_000, 10_000 < read < 30_000, seen) == (True, True, 0)
        [edited] = api.sql(store, "FROM specifications").to_pylist()
        edited["interactions"][0]["effect"] = "It turns red."
        server.requests.clear()
        await run_here(tmp_path, server, *settings, f"tasks={write_rows(tmp_path / 's.json', [edited])}")
    [writer] = server.requests
    assert "Expected effect: It turns red." in writer.prompt
    assert rows(store, "SELECT task_id, source, written_by FROM paper_specifications") == [
        ("i-webgenbench", "given", "j")
    ]


async def test_a_specification_that_is_not_valid_is_no_fault_of_the_model_under_test(tmp_path, paper):
    with ModelServer(judging(specifier=json.dumps(SPECIFICATION | {"interactions": []}))) as server:
        [result] = await run_here(tmp_path, server, "recipe=iwebgen", paper, "models=m", *QUICK)
    assert (result.outcome, result.attempt.score, len(result.calls)) == ("harness_fault", None, 3)


@pytest.mark.slow
async def test_an_app_is_judged_beside_its_reference(tmp_path):
    apps = {"mine/w.html": page(WORKS, "oops()"), "ideal/w.html": page("Ideal"), "stray/x.html": page("")}
    for name, text in (apps | {"w.md": "A wave with a slider."}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    settings = ("recipe=iwebgen", f"tasks={tmp_path / 'w.md'}", f"responses={tmp_path / 'mine'}", *QUICK)
    with ModelServer(judging(specifier=SPECIFIED)) as server:
        await run_here(tmp_path, server, *settings, f"recipe.references={tmp_path / 'ideal'}")
        with pytest.raises(UsageError, match="no app is named after a task"):
            await run_here(tmp_path, server, *settings, f"recipe.references={tmp_path / 'stray'}")
    [review] = asked(server, "reviewer")
    assert "> A wave with a slider." in review.prompt and "The last 1 pictures" in review.prompt
    assert rows(tmp_path / "store", "SELECT score, rubric FROM samples") == [(35, "iwebgen+reference")]


@pytest.mark.parametrize("settings", [["recipe=iwebgen"], ["recipe=papervoyager", "recipe.temperatures=[0.2]"]])
@pytest.mark.slow
async def test_the_real_paper_becomes_a_scored_app(tmp_path, shared_data, settings):
    whole = json.dumps({"blocks": [{"name": "Wave", "content": "All of it.", "interactions": [1, 2, 3]}]})
    app = component("Wave")
    script = judging(specifier=SPECIFIED, writer=app, splitter=whole, block=app, ranker='{"percent": 50}')
    with ModelServer(script) as server:
        await run_here(tmp_path, server, *settings, f"tasks={shared_data / 'papers'}", "models=m", *QUICK)
    [specifier] = asked(server, "specifier")
    assert "6 Conclusion" in specifier.prompt and len(pictures(specifier)) == 8
    assert rows(tmp_path / "store", "SELECT mean_score, built, apps_responding FROM paper_rates") == [(37, 1, 1)]
