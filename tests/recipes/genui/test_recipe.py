"""The whole loop, with a real browser and a real store."""

import json
import re

import pytest

from support.agents import acting, reply, texts
from support.commands import rows
from support.genui import (
    RETURN,
    SINGLE,
    SOUND,
    WANTED,
    WIRED,
    call,
    cast,
    faithful_agent,
    fenced,
    form,
    prefilled,
    role_of,
    run,
    write_shop,
)
from support.model_server import Completion, Error

NO_INTERACTION = "no_valid_interaction"
# What it sends by itself is right, and must not count. Its field has no name.
EAGER = f"""let sent; export default ({{ submitData }}) => (sent ||= submitData({json.dumps(WANTED)}),
  <p>Confirm items<input /><button onClick={{() => submitData({{}})}}>Send</button></p>);"""
# By model: its answer, then the outcome, failure, rung and reward with a judge who gives 5 of 10.
ANSWERS = {
    "sound": (fenced(SOUND), "scored", None, "rendered", 0.6),
    "single": (fenced(SINGLE), "scored", "wrong_arguments", "rendered", 0.6),
    "wired": (fenced(prefilled(WIRED)), "scored", "wrong_arguments", "rendered", 0.6),
    "typo": (fenced(form("returns", ("</Stack>", ""))), "build_failed", NO_INTERACTION, "does_not_render", 0.1),
    "empty": (fenced("export default () => <div />;"), "scored", NO_INTERACTION, "nearly_empty", 0.15),
    "throws": (fenced(form("returns", ("(items)", "(itemz)"))), "scored", NO_INTERACTION, "does_not_render", 0.1),
    "eager": (fenced(EAGER), "scored", "wrong_arguments", "rendered", 0.5),
    "icon": (fenced(form("returns", ("AssignmentR", "R"))), "build_failed", NO_INTERACTION, "unknown_icon", 0.05),
    "cut": (Completion(fenced(SOUND)[:900], "length"), "no_app", NO_INTERACTION, "incomplete", 0.05),
    "filed": (
        Completion("", reasoning=fenced("export default () => <div />;")),
        "scored",
        NO_INTERACTION,
        "nearly_empty",
        0.15,
    ),
    "bare": (SOUND, "no_app", NO_INTERACTION, "wrong_format", 0.02),
    "prose": ("Which items would you like to return?", "no_app", NO_INTERACTION, "no_code", 0),
}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.mark.slow
async def test_each_kind_of_form_lands_in_its_class_and_on_its_rung(serve, shop, store):
    server = serve(cast({name: each[0] for name, each in ANSWERS.items()}))
    overrides = ("recipe=genui", f"tasks={shop}", f"models=[{','.join(ANSWERS)}]", "agent=u", "judge=j")
    await run(store, *overrides, "endpoints.cut.parameters.max_tokens=300")

    joined = "samples JOIN genui_episodes USING (model) JOIN genui_forms USING (model)"
    found = {name: rest for name, *rest in rows(store, f"SELECT model, outcome, failure, rung, reward FROM {joined}")}
    assert found == {name: list(each[1:]) for name, each in ANSWERS.items()}
    assert dict(rows(store, "SELECT model, score FROM samples")) == dict.fromkeys(ANSWERS, 0) | {"sound": 100}
    differences = dict(rows(store, "SELECT model, difference FROM genui_episodes"))
    assert {name: json.loads(differences[name]) for name in ("sound", "single", "wired")} == {
        "sound": [],
        "single": [{"path": "orders/#1/return_items", "expected": ["lamp1", "mug1"], "found": ["mug1"]}],
        "wired": [{"path": "orders/#1/return_payment_method_id", "expected": "gift", "found": "card"}],
    }

    examples = {role: json.loads(text) for role, text in rows(store, "SELECT role, messages FROM genui_sft")}
    assert rows(store, "SELECT DISTINCT model FROM genui_sft") == [("sound",)]
    assert examples["coder"][-1] == {"role": "assistant", "content": fenced(SOUND).strip()}
    assert '"item_id":"lamp1"' in examples["coder"][1]["content"]
    assert [each["role"] for each in examples["tool_agent"]] == ["system", *["user", "assistant"] * 3]

    told = dict.fromkeys(("tool_agent", "coder", "user", "judge", "reviewer"), "")
    for request in server.requests:
        told[role_of(request)] += "\n".join(texts(request))
    assert {role for role, text in told.items() if "You are returning 1 Lamp" in text} == {"user", "reviewer"}
    assert {role for role, text in told.items() if "useState" in text} == {"judge"}
    assert sum(role_of(each) == "coder" for each in server.requests) == len(ANSWERS)  # none is asked again


@pytest.mark.parametrize("recipe", ["genui", "genui_text"])
@pytest.mark.slow
async def test_models_that_say_one_sentence_or_nothing_score_0(serve, shop, store, recipe):
    serve(lambda request: "I cannot help with that." if request.model == "m" else "")
    await run(store, f"recipe={recipe}", f"tasks={shop}", "models=[m,mute]", "agent=u")
    assert rows(store, "SELECT score, failure FROM samples NATURAL JOIN genui_episodes") == [(0, NO_INTERACTION)] * 2


async def test_the_roles_can_be_set_apart_and_no_user_is_asked_in_vain(serve, shop, store):
    server = serve(cast({"c": fenced("export default () => <input />")}))
    await run(store, "recipe=genui", f"tasks={shop}", "models=m", "agent=u", "recipe.coder=c")
    assert {(role_of(each), each.model) for each in server.requests} == {("tool_agent", "m"), ("coder", "c")}
    assert rows(store, "SELECT rung, reward, detail FROM genui_forms") == [
        ("rendered", None, "the form never calls submitData")
    ]


@pytest.mark.slow
async def test_the_users_failure_is_not_the_models_zero_and_a_resumed_run_gives_more_tries(serve, tmp_path, store):
    """The form has no control, only text to click. Each task has a user of its own."""
    source = """export default ({ submitData }) =>
      <><p onClick={() => submitData({})}>Send</p><p onClick={() => mistyped()}>Check</p></>;"""
    idle, blocked = (reply("finish", blocked=each) for each in (False, True))
    complains = acting(("press", {"key": "Tab"}), then=blocked)

    def hasty(request):
        return idle if "tried nothing" in request.prompt else blocked

    users = {  # for each try
        "Lamp": [lambda _: Error(400)],
        "Mug": [complains, hasty, acting(("click", "Send"))],
        "Pen": [complains, acting(("click", "Check"), then=idle)],
    }

    def user(request):
        item, number = re.search(r"returning 1 (\w+)(?:.*try number (\d))?", texts(request)[1], re.S).groups(1)
        return users[item][int(number) - 1](request)

    shop = write_shop(tmp_path / "shop", *((RETURN, WANTED | {"item_ids": [f"{each.lower()}1"]}) for each in users))
    server = serve(cast({"m": fenced(source)}, user=user))
    overrides = ("recipe=genui", f"tasks={shop}", "models=m", "agent=u", "recipe.user.sees_source=true")
    ends = "SELECT outcome, score, failure FROM samples NATURAL LEFT JOIN genui_episodes ORDER BY task_id"
    fault, broken = ("harness_fault", None, None), ("scored", 0, NO_INTERACTION)
    await run(store, *overrides)
    assert rows(store, ends) == [fault, fault, broken]
    assert "mistyped is not defined" in rows(store, "SELECT detail FROM genui_episodes")[0][0]
    assert all("mistyped()" in texts(each)[1] for each in server.requests if role_of(each) == "user")

    await run(store, *overrides)
    assert rows(store, ends) == [fault, ("scored", 0, "wrong_arguments"), broken]
    assert sum(role_of(each) == "coder" for each in server.requests) == len(users)


async def test_the_text_baseline_reports_pass_and_avg_at_k(serve, shop, store):
    wishes = iter([WANTED, WANTED | {"item_ids": ["pen1"]}, WANTED])

    def agent(request):
        if request.model == "idle":
            return "Thank you for your message."
        if request.prompt.count("Lamp and mug."):
            return call("ask_user", message="And the refund?")
        if "The gift card." not in request.prompt:
            return faithful_agent(request)
        return (
            call(RETURN, **next(wishes))
            if request.model == "m"
            else call("cancel_pending_order", order_id="#2", reason="no longer needed")
        )

    def user(request):
        return json.dumps({"say": "The gift card." if "And the refund?" in request.prompt else "Lamp and mug."})

    serve(cast({}, tool_agent=agent, user=user))
    await run(store, "recipe=genui_text", f"tasks={shop}", "models=[m,idle,rash]", "agent=u", "samples=3")
    columns = "model, rubric, k, tasks, pass_at_k, round(avg_at_k), agent_turns, dialogue_rounds"
    assert rows(store, f"SELECT {columns} FROM genui_summary") == [
        ("m", "genui_text", 3, 1, 100, 67, 4, 2),
        ("idle", "genui_text", 3, 1, 0, 0, 6, 0),
        ("rash", "genui_text", 3, 1, 0, 0, 4, 2),
    ]
    assert rows(store, "SELECT model, failure, samples FROM genui_failures") == [
        ("idle", NO_INTERACTION, 3),
        ("m", "wrong_arguments", 1),
        ("rash", "wrong_tool", 3),
    ]


@pytest.mark.slow
async def test_a_model_that_does_nothing_solves_none_of_the_real_tasks(serve, shared_data, store):
    """It even gets an answer from the user, so that only the missing action stands between it and task 105."""

    def agent(request):
        return call("stop") if "The user answers" in request.prompt else call("ask_user", message="Yes?")

    serve(cast({}, tool_agent=agent, user=lambda _: '{"say": "Go on."}'))
    await run(store, "recipe=genui_text", f"tasks={shared_data / 'tau-retail'}", "models=m", "agent=u")
    assert rows(store, "SELECT count(*), max(score), bool_or(lenient) FROM samples NATURAL JOIN genui_episodes") == [
        (60, 0, False)
    ]
    assert rows(store, "SELECT task_id, failure FROM genui_episodes WHERE difference = '[]'") == [("105", "wrong_tool")]
