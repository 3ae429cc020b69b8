"""The retail tools against the policy, on the real tasks and on a small shop."""

import copy
import json

import pytest

from evalray.recipes.genui.catalog import open_environment, read_tasks
from evalray.recipes.genui.database import Refusal
from evalray.recipes.genui.scenarios import Call
from evalray.recipes.genui.scoring import score
from evalray.recipes.genui.tool_agent import ToolAction
from support.genui import RETURN, WANTED

EXCHANGE, MODIFY = "exchange_delivered_order_items", "modify_pending_order_items"


@pytest.fixture(scope="module")
def real(shared_data):
    folder = shared_data / "tau-retail"
    tasks = {task.id: task for task in read_tasks(str(folder), 0)}
    return open_environment(str(folder), 0), tasks, json.loads((folder / "db.json").read_text())


def by_the_policy(raw, tool, given):
    """The order and the user afterwards, worked out from the raw file and with none of the product's code."""
    order = copy.deepcopy(raw["orders"].get(given.get("order_id")))
    user = copy.deepcopy(raw["users"][order["user_id"] if order else given["user_id"]])
    variants = {key: each for product in raw["products"].values() for key, each in product["variants"].items()}
    first, method = order and order["payment_history"][0], given.get("payment_method_id")

    def book(kind, amount, method):
        order["payment_history"].append({"transaction_type": kind, "amount": amount, "payment_method_id": method})
        if "balance" in (card := user["payment_methods"][method]):
            card["balance"] = round(card["balance"] + (amount if kind == "refund" else -amount), 2)

    pairs = sorted(zip(given.get("item_ids", ()), given.get("new_item_ids", ()), strict=False))
    prices = {item["item_id"]: item["price"] for item in order["items"]} if order else {}
    difference = round(sum(variants[new]["price"] - prices[old] for old, new in pairs), 2)
    if "address1" in given:
        (order or user)["address"] = {name: given[name] for name in user["address"]}
    elif tool == "cancel_pending_order":
        order.update(status="cancelled", cancel_reason=given["reason"])
        book("refund", first["amount"], first["payment_method_id"])
    elif tool == "modify_pending_order_payment":
        book("payment", first["amount"], method)
        book("refund", first["amount"], first["payment_method_id"])
    elif tool == RETURN:
        order.update(status="return requested", return_items=sorted(given["item_ids"]), return_payment_method_id=method)
    elif tool == EXCHANGE:
        order.update(status="exchange requested", exchange_price_difference=difference)
        order.update(exchange_items=[old for old, _ in pairs], exchange_new_items=[new for _, new in pairs])
        order.update(exchange_payment_method_id=method)
    else:
        order["status"] = "pending (items modified)"
        book("payment" if difference > 0 else "refund", abs(difference), method)
        for old, new in pairs:
            item = next(each for each in order["items"] if each["item_id"] == old)
            item.update({name: variants[new][name] for name in ("item_id", "price", "options")})
    after = {("users", user["user_id"]): user} | ({("orders", order["order_id"]): order} if order else {})
    return {(table, key): row for (table, key), row in after.items() if row != raw[table][key]}


def test_59_reference_actions_change_exactly_what_the_policy_says(real):
    env, tasks, raw = real
    assert len(tasks) == 60
    for name, task in tasks.items():
        reference = task.scenario.reference
        if name != "105":
            changes = env.domain.call(env.db, reference.tool, reference.arguments)[1].changes()
            assert changes, name
            assert {place: row for place, (_, row) in changes.items()} == by_the_policy(
                raw, reference.tool, reference.arguments
            ), name
    assert env.db.changes() == {}


def test_task_105_is_refused_for_its_gift_card_and_only_the_wanted_exchange_solves_it(real):
    env, tasks, raw = real
    reference = tasks["105"].scenario.reference
    (order,) = by_the_policy(raw, reference.tool, reference.arguments).values()
    card = raw["users"][order["user_id"]]["payment_methods"][reference.arguments["payment_method_id"]]
    assert (card["balance"], order["exchange_price_difference"]) == (17, 21.1)
    with pytest.raises(Refusal, match=r"balance of gift_card_\d+ is too small") as refused:
        env.domain.call(env.db, reference.tool, reference.arguments)
    wanted = reference.arguments
    swapped = {name: value[::-1] if isinstance(value, list) else value for name, value in wanted.items()}
    tried = [wanted, swapped, wanted | {"order_id": "#0"}, wanted | {"new_item_ids": wanted["item_ids"]}, {}]
    calls = [[ToolAction(Call(tool=reference.tool, arguments=arguments), str(refused.value))] for arguments in tried]
    results = [score(env, reference, actions, env.db, answered=True) for actions in (*calls, [])]
    assert [result.failure for result in results] == [None, None, *["wrong_arguments"] * 3, "wrong_tool"]
    assert [result.lenient for result in results] == [True] * 2 + [False] * 4


def test_a_request_withholds_what_its_goal_holds(real):
    _, tasks, raw = real
    variants = {key: each for product in raw["products"].values() for key, each in product["variants"].items()}
    for task in tasks.values():
        goal, arguments, withheld = task.scenario.goal, task.scenario.reference.arguments, task.scenario.withheld
        assert len(withheld) >= 2
        for name in withheld:
            for value in arguments[name] if isinstance(arguments[name], list) else [arguments[name]]:
                assert value not in task.prompt, task.id
                if value in variants:
                    assert ", ".join(f"{key}: {each}" for key, each in variants[value]["options"].items()) in goal
                elif name == "payment_method_id":
                    methods = raw["users"][raw["orders"][arguments["order_id"]]["user_id"]]["payment_methods"]
                    marks = {key: each.get("last_four", each["source"][:4]) for key, each in methods.items()}
                    assert [key for key, mark in marks.items() if mark in goal.rpartition("Use ")[2].lower()] == [value]
                else:
                    assert value in goal


def swap(order_id, old, new, method="card"):
    return {"order_id": order_id, "item_ids": old, "new_item_ids": new, "payment_method_id": method}


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("cancel_pending_order", {"order_id": "#1", "reason": "no longer needed"}, "is delivered, not pending"),
        ("cancel_pending_order", {"order_id": "#2", "reason": "too dear"}, "reason: Input should be"),
        ("cancel_pending_order", {"order_id": "2", "reason": "no longer needed"}, "orders has no '2'"),
        ("modify_pending_order_payment", {"order_id": "#2", "payment_method_id": "gift"}, "already paid"),
        ("modify_pending_order_payment", {"order_id": "#2", "payment_method_id": "other"}, "no payment method"),
        (RETURN, WANTED | {"payment_method_id": "pal"}, "original payment method or to a gift card"),
        (RETURN, WANTED | {"item_ids": ["mug1", "mug1"]}, "not so many"),
        (RETURN, WANTED | {"item_ids": []}, "at least 1"),
        (RETURN, WANTED | {"order_id": "#2"}, "is pending, not delivered"),
        (EXCHANGE, swap("#1", ["mug1"], ["pen2"]), "not another variant"),
        (EXCHANGE, swap("#1", ["mug1"], ["mug1"]), "not another variant"),
        (EXCHANGE, swap("#1", ["mug1"], ["mug3"]), "not available"),
        (EXCHANGE, swap("#1", ["mug1", "pen1"], ["mug2"]), "differ in length"),
        (MODIFY, swap("#2", ["lamp1"], ["lamp2"], "gift"), "too small"),
    ],
)
def test_the_rules_refuse(shop, tool, arguments, reason):
    env = open_environment(str(shop), 0)
    with pytest.raises(Refusal, match=reason):
        env.domain.call(env.db, tool, arguments)


def test_items_are_modified_once_and_in_any_order(shop):
    env = open_environment(str(shop), 0)
    one = env.domain.call(env.db, MODIFY, swap("#2", ["pen1", "mug1"], ["pen2", "mug2"], "gift"))[1]
    other = env.domain.call(env.db, MODIFY, swap("#2", ["mug1", "pen1"], ["mug2", "pen2"], "gift"))[1]
    assert one.changes() == other.changes()
    assert one["users"]["ada"]["payment_methods"]["gift"]["balance"] == 3
    with pytest.raises(Refusal, match="items modified"):
        env.domain.call(one, "cancel_pending_order", {"order_id": "#2", "reason": "no longer needed"})
