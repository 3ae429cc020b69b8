import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.recipes.genui.catalog import open_environment
from evalray.recipes.genui.replies import calls_in
from evalray.recipes.genui.scenarios import Call
from evalray.recipes.genui.tool_agent import ToolAgent
from support.genui import RETURN, WANTED, call
from support.model_server import ModelServer, in_turn
from support.roles import models_at

LOOK, ASK, ACT = call("get_order_details", order_id="#1"), call("ask_user", message="?"), call(RETURN, **WANTED)


@pytest.fixture
def play(shop):
    async def play(*replies):
        async def answer(question):
            questions.append(question)
            return "Yes."

        questions = []
        with ModelServer(in_turn(*replies)) as server:
            async with models_at(server) as models:
                agent = ToolAgent(models.subject, open_environment(str(shop), 0), medium="form", queries=5)
                await agent.serve("Help.", answer, rounds=1)
        return agent, questions, [each.prompt for each in server.requests]

    return play


async def test_five_turns_of_queries_come_before_the_form_and_five_after(play):
    agent, (question,), prompts = await play(LOOK)
    assert (agent.turns, question.text, len(question.records), agent.actions) == (12, "", 1, [])
    assert ["Error: no turn is left" in each for each in prompts] == [False] * 6 + [True] + [False] * 5
    assert prompts[-1].endswith("Now call the action.")


async def test_nothing_is_written_before_the_user_has_answered(play):
    agent, _, prompts = await play(ACT, call("stop", message="Sorry."))
    assert (agent.db.changes(), agent.actions, agent.stop_message) == ({}, [], "Sorry.")
    assert "needs the user's answer first" in prompts[1]


async def test_mistakes_go_back_as_data_and_the_first_accepted_action_ends_the_task(play):
    cancel = call("cancel_pending_order", order_id="#2", reason="no longer needed")
    agent, _, prompts = await play("", call("refund"), ASK, ASK, call(RETURN, order_id="#1"), ACT + cancel)
    errors = ("has no call", "no tool called 'refund'", "> Yes.", "cannot be asked again", "item_ids: Field required")
    assert [error in prompt for error, prompt in zip(errors, prompts[1:], strict=True)] == [True] * 5
    assert ([each.refusal is None for each in agent.actions], list(agent.db.changes())) == (
        [False, True],
        [("orders", "#1")],
    )


@pytest.mark.parametrize(
    "reply",
    [
        'Sure {not this}:\n```json\n[{"tool": "f", "arguments": {"a": 1}}]\n```',
        '<tool_call>\n{"name": "f", "arguments": {"a": 1}}\n</tool_call>',
        '{"tool_calls": [{"type": "function", "function": {"name": "f", "arguments": "{\\"a\\": 1}"}}]}',
        'The row is {"name": "Lamp"}, so {"tool": "f", "a": 1}',
        '[{"tool": "f", "args": {"a": 1}}, {"tool": "g", "argum',
    ],
)
def test_a_call_is_found_however_it_is_wrapped(reply):
    assert calls_in(reply) == [Call(tool="f", arguments={"a": 1})]


KEYS = st.sampled_from(["tool", "name", "arguments", "calls", "function"])
VALUES = st.recursive(
    st.none() | st.floats() | st.sampled_from(["f", "\ud800", "[1]", '{"a": NaN}', ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(VALUES)
def test_any_reply_gives_calls_that_can_be_stored(value):
    for each in calls_in(json.dumps(value)):
        assert json.loads(each.model_dump_json())["tool"] == each.tool


def test_a_reply_that_nests_without_end_has_no_call():
    assert calls_in('{"tool": "f", "arguments": ' * 700) == calls_in('{"a":' * 3000 + "1" + "}" * 3000) == []
