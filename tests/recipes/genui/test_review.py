"""The simulated user's mistakes are not the model's."""

import json

import pytest

from support.agents import acting, reply, texts
from support.commands import rows
from support.genui import RETURN, SOUND, WANTED, call, cast, fenced, prefilled, review, role_of, run

ENDS = "SELECT outcome, score FROM samples"
FORM = {"m": fenced(prefilled(SOUND))}


def corrections(request):
    """The newest message repeats the brief, so the messages are not added up."""
    return max(text.count("> Mind ") for text in texts(request))


async def test_a_wrong_choice_in_a_sound_form_is_tried_again_and_then_has_no_score(serve, shop, tmp_path):
    def user(request):
        return acting(*[("click", "Mug")] * (corrections(request) < 2), ("click", "Send"))(request)

    server = serve(cast(FORM, user=user, reviewer=lambda _: review("Mug")))
    store, overrides = tmp_path / "store", ("recipe=genui", f"tasks={shop}", "models=m", "agent=u")
    await run(store, *overrides)
    assert rows(store, ENDS) == [("harness_fault", None)]
    [shown] = {request.prompt for request in server.requests if role_of(request) == "reviewer"}
    assert ("You are returning 1 Mug" in shown, '1. click checkbox "' in shown, "mug1" in shown) == (True, True, False)

    await run(store, *overrides)
    assert rows(store, ENDS) == [("scored", 100)]
    assert [json.loads(sent) for (sent,) in rows(store, "SELECT submission FROM genui_forms")] == [WANTED]
    asked = [json.dumps(request.body["messages"]) for request in server.requests if request.model == "m"]
    assert len(asked) == len(set(asked)) == 5  # a query, the question, the form, and an action on each submission


@pytest.mark.slow
async def test_a_user_who_twice_gives_up_on_a_sound_form_is_sent_back_to_it(serve, shop, tmp_path):
    gives_up = acting(("press", {"key": "Tab"}), then=reply("finish", blocked=True))

    def user(request):
        return (acting(("click", "Send")) if corrections(request) else gives_up)(request)

    serve(cast(FORM, user=user, reviewer=lambda _: review("Send")))
    await run(tmp_path / "store", "recipe=genui", f"tasks={shop}", "models=m", "agent=u")
    assert rows(tmp_path / "store", ENDS) == [("scored", 100)]


async def test_a_wrong_answer_in_text_is_corrected_but_only_on_a_quote_from_the_record(serve, shop, tmp_path):
    def agent(request):
        if "The user answers" not in request.prompt:
            return call("ask_user", message="Refunded how?")
        return call(RETURN, **WANTED | {"payment_method_id": "gift" if "gift" in request.prompt else "card"})

    def user(request):
        return json.dumps({"say": "The gift card." if corrections(request) else "My Visa."})

    store, overrides = tmp_path / "store", ("recipe=genui_text", f"tasks={shop}", "models=m", "agent=u")
    server = serve(cast({}, tool_agent=agent, user=user, reviewer=lambda _: review("PayPal")))
    await run(store, *overrides)
    assert rows(store, ENDS) == [("harness_fault", None)]
    server.script = cast({}, tool_agent=agent, user=user, reviewer=lambda _: review("my visa"))
    await run(store, *overrides)
    assert rows(store, "SELECT score, answers FROM samples NATURAL JOIN genui_episodes") == [(100, ["The gift card."])]
