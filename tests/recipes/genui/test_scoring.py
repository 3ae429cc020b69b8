from itertools import count

import pytest

from evalray.recipes.genui.catalog import environment_of
from evalray.recipes.genui.database import Refusal
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.scenarios import Call
from evalray.recipes.genui.scoring import score
from evalray.recipes.genui.tool_agent import ToolAction

SERIAL = count()


def order(db, dishes: list[str], route: list[str]):
    key = f"order{next(SERIAL)}"
    db["orders"][key] = {"id": key, "dishes": dishes, "route": route, "receipt": next(SERIAL)}
    db["users"]["ada"]["orders"].append(key)
    if not dishes:
        raise Refusal("nothing is ordered")


def forget(db):
    del db["users"]["ada"]


def peek(db):
    db["users"]["ada"]["orders"].append("by accident")


WORLD = environment_of(
    Domain(
        name="kitchen",
        rules="",
        data=lambda _: {"orders": {}, "users": {"ada": {"orders": []}}},
        reads=(peek,),
        writes=(order, forget),
        unordered=("dishes",),
        generated=("receipt",),
    ),
    seed=0,
)
WANTED = {"dishes": ["soup", "pie"], "route": ["north", "east"]}


def scored(tool, arguments):
    final = WORLD.domain.call(WORLD.db, tool, arguments)[1]
    action = ToolAction(Call(tool=tool, arguments=arguments), None)
    return score(WORLD, Call(tool="order", arguments=WANTED), [action], final, answered=True)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({}, []),
        ({"dishes": ["pie", "soup"]}, []),
        ({"route": ["east", "north"]}, ["orders/(new 1)/route/0", "orders/(new 1)/route/1"]),
        ({"dishes": ["soup", "pie", "pie"]}, ["orders/(new 1)/dishes"]),
    ],
)
def test_the_lenient_figure_ignores_generated_ids_and_meaningless_order_and_no_more(change, left):
    result = scored("order", WANTED | change)
    assert (result.failure, len(result.difference)) == ("wrong_arguments", 3)
    assert (result.lenient, [each.path for each in result.lenient_difference]) == (not left, left)


def test_another_tools_damage_is_in_the_difference():
    result = scored("forget", {})
    assert (result.failure, result.lenient) == ("wrong_tool", False)
    assert [each.found for each in result.difference if each.path == "users/ada"] == [None]


def test_neither_a_query_nor_a_refused_action_changes_anything():
    with pytest.raises(Refusal):
        WORLD.domain.call(WORLD.db, "order", WANTED | {"dishes": []})
    assert WORLD.domain.call(WORLD.db, "peek", {})[1].changes() == WORLD.db.changes() == {}


def test_a_reference_that_changes_nothing_is_matched_by_its_arguments():
    reference = Call(tool="order", arguments=WANTED | {"dishes": []})
    others = (Call(tool="order", arguments=arguments) for arguments in ({}, {"dishes": [], "route": []}))
    results = [
        score(WORLD, reference, [ToolAction(call, "no")], WORLD.db, answered=True) for call in (reference, *others)
    ]
    assert [(result.failure, result.lenient) for result in results] == [(None, True), *[("wrong_arguments", False)] * 2]
