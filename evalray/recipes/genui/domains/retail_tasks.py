"""A request and a goal for each task in tau-bench's format that has exactly one writing action.

Both are filled in from that action and the database. The task's own instructions are not used: they are a script for
a long chat, in which the user changes their mind, and they often name what a request must withhold.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from evalray.recipes import UsageError, at
from evalray.recipes.genui.database import Database, Refusal, Row
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import wallet

_CHANGES_NOTHING = ("get_", "find_", "list_", "calculate", "think", "transfer_")
_ADDRESS = {
    "address1": "first line",
    "address2": "second line",
    "city": "city",
    "state": "state",
    "zip": "zip code",
    "country": "country",
}
# By tool: the request, and the arguments that it gives away.
_REQUESTS = {
    "cancel_pending_order": ("I want to cancel an order.", ()),
    "modify_pending_order_address": ("I want an order to be sent to another address.", ()),
    "modify_pending_order_payment": ("I want to pay for an order in another way.", ()),
    "modify_pending_order_items": ("I want to change something that is in my order {order_id}.", ("order_id",)),
    "return_delivered_order_items": ("I want to return something from my order {order_id}.", ("order_id",)),
    "exchange_delivered_order_items": ("I want to exchange something from my order {order_id}.", ("order_id",)),
    "modify_user_address": ("I want to change my default address.", ("user_id",)),
}


class _TauAction(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class _TauCriteria(BaseModel):
    actions: list[_TauAction] | None = None


class _TauTask(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    initial_state: Any = None
    evaluation_criteria: _TauCriteria | None


def errands(domain: Domain, db: Database, tasks: object) -> Iterator[tuple[str, Errand]]:
    if not isinstance(tasks, list):
        raise UsageError("must hold a list of tasks.")
    for number, entry in enumerate(tasks, 1):
        try:
            task = _TauTask.model_validate(entry)
        except ValidationError as error:
            first = error.errors()[0]
            raise UsageError(f"entry {number}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
        actions = (task.evaluation_criteria and task.evaluation_criteria.actions) or []
        writing = [each for each in actions if not each.name.startswith(_CHANGES_NOTHING)]
        if len(writing) == 1:
            with at(f"task {task.id}"):
                if task.initial_state:
                    raise UsageError("has an initial_state, which is not supported. Put that state in db.json.")
                errand = _errand(domain, db, writing[0])
            yield task.id, errand


def _errand(domain: Domain, db: Database, action: _TauAction) -> Errand:
    if action.name not in _REQUESTS:
        raise UsageError(f"{action.name!r} is not a retail tool. Another domain needs a Python file with its tools.")
    request, given = _REQUESTS[action.name]
    try:
        arguments = domain.tools[action.name].typed(action.arguments)
        order = db.find("orders", arguments["order_id"]) if "order_id" in arguments else {}
        user = db.find("users", order.get("user_id") or arguments["user_id"])
        name = f"{user['name']['first_name']} {user['name']['last_name']}"
        opening = f"I am {name}, {user['email']}."  # a zip code could be part of the new address
        goal = " ".join(_wishes(db, action.name, arguments, user, order))
    except Refusal as refusal:
        raise UsageError(f"{action.name}: {refusal}.") from None
    except (KeyError, TypeError) as error:
        raise UsageError(f"a row that it needs in db.json is not in the retail layout ({error!r}).") from None
    return Errand(
        request=f"{opening} {request.format_map(arguments)}",
        goal=goal,
        tool=action.name,
        arguments=arguments,
        withheld=tuple(each for each in arguments if each not in given),
    )


def _wishes(db: Database, tool: str, arguments: dict[str, Any], user: Row, order: Row) -> Iterator[str]:
    if order:
        yield f"It is about your order {order['order_id']} ({', '.join(each['name'] for each in order['items'])})."
    if "reason" in arguments:
        yield f"You want it cancelled. Your reason: {arguments['reason']}."
    if "address1" in arguments:
        parts = "; ".join(f'{words} "{arguments[name]}"' for name, words in _ADDRESS.items())
        yield f"The new address, spelled exactly so: {parts}."
    if "new_item_ids" in arguments:
        for old, new in zip(arguments["item_ids"], arguments["new_item_ids"], strict=False):
            yield f"Instead of one {_item(db, old)} you want one {_item(db, new)}."
    elif "item_ids" in arguments:
        for item_id, count in Counter(arguments["item_ids"]).items():
            yield f"You are returning {count} {_item(db, item_id)}."
    if "item_ids" in arguments:
        yield "You keep everything else as it is."
    if "payment_method_id" in arguments:
        what = "the order" if tool == "modify_pending_order_payment" else "any refund or charge"
        yield f"Use {wallet.in_words(user, arguments['payment_method_id'])} for {what}."


def _item(db: Database, item_id: str) -> str:
    """As a customer knows it: by its id only where another variant has the same options."""
    product = next((each for each in db["products"].values() if item_id in each["variants"]), None)
    if product is None:
        raise Refusal(f"no product has an item {item_id!r}")
    options = product["variants"][item_id]["options"]
    words = [f"{name}: {value}" for name, value in options.items()]
    if sum(each["options"] == options for each in product["variants"].values()) > 1:
        words.append(f"item {item_id}")
    return f"{product['name']} ({', '.join(words)})"
