"""A small shop, model-written forms for it, and scripted models in each role of the form loop."""

import asyncio
import json
import re
from pathlib import Path

from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store
from support.agents import acting, texts

RETURN = "return_delivered_order_items"
WANTED = {"order_id": "#1", "item_ids": ["lamp1", "mug1"], "payment_method_id": "gift"}


def form(name, *edits):
    """`edits` are pairs of a text that is in the form and its replacement."""
    source = (Path(__file__).parents[1] / "recipes" / "genui" / "forms" / f"{name}.tsx").read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


def fenced(source):
    return f"Here is the form.\n\n```tsx\n{source}\n```\n"


SOUND = form("returns")
SINGLE = form("returns", ("[...chosen, id]", "[id]"))
WIRED = form("returns", ("payment_method_id: method", 'payment_method_id: "card"'))
FILL_IN = (("click", "Lamp"), ("click", "Mug"), ("click", "Refund to"), ("click", "Gift card"), ("click", "Send"))


def prefilled(source):
    """It needs one step of the user, where FILL_IN takes five."""
    source = source.replace("[]>([])", '[]>(["lamp1", "mug1"])').replace('useState("")', 'useState("gift")')
    return source.replace("Return items", "Confirm items")


def diligent_user(request):
    actions = [("click", "Send")] if "Confirm items" in texts(request)[1] else FILL_IN
    return acting(*actions)(request)


def shop_tables():
    def product(name, price):
        variants = {
            f"{name}{at}": {
                "item_id": f"{name}{at}",
                "options": {"color": color},
                "available": at < 3,
                "price": price * at,
            }
            for at, color in enumerate(("red", "blue", "green"), 1)
        }
        return {"name": name.title(), "product_id": name, "variants": variants}

    def order(order_id, status, method):
        items = [
            {"name": each["name"], "product_id": key}
            | {k: v for k, v in each["variants"][f"{key}1"].items() if k != "available"}
            for key, each in products.items()
        ]
        history = [{"transaction_type": "payment", "amount": 52.0, "payment_method_id": method}]
        return {
            "order_id": order_id,
            "user_id": "ada",
            "address": {},
            "items": items,
            "status": status,
            "payment_history": history,
        }

    products = {"lamp": product("lamp", 40.0), "mug": product("mug", 10.0), "pen": product("pen", 2.0)}
    user = {
        "user_id": "ada",
        "name": {"first_name": "Adá", "last_name": "Berg"},
        "address": {"zip": "10001"},
        "email": "ada@example.com",
        "payment_methods": {
            "card": {"id": "card", "source": "credit_card", "brand": "visa", "last_four": "4242"},
            "pal": {"id": "pal", "source": "paypal"},
            "gift": {"id": "gift", "source": "gift_card", "balance": 15.0},
        },
        "orders": ["#1", "#2"],
    }
    orders = {"#1": order("#1", "delivered", "card"), "#2": order("#2", "pending", "gift")}
    return {"products": products, "users": {"ada": user}, "orders": orders}


def write_shop(folder, *actions):
    """In tau-bench's layout, with a task for each (tool, arguments)."""
    folder.mkdir(exist_ok=True)
    tasks = [
        {"id": str(at), "evaluation_criteria": {"actions": [{"name": tool, "arguments": arguments}]}}
        for at, (tool, arguments) in enumerate(actions or [(RETURN, WANTED)])
    ]
    (folder / "db.json").write_text(json.dumps(shop_tables(), ensure_ascii=False))
    (folder / "tasks.json").write_text(json.dumps(tasks))
    (folder / "policy.md").write_text("# Rules\n\nBe fair.\n")
    return folder


def call(tool, **arguments):
    return json.dumps([{"tool": tool, "arguments": arguments}])


def role_of(request):
    openings = {"You serve": "tool_agent", "An agent needs": "coder", "A model wrote": "judge", "A judge": "auditor"}
    openings["You check the work"] = "reviewer"
    return next((role for start, role in openings.items() if texts(request)[0].startswith(start)), "user")


def faithful_agent(request, tool=RETURN):
    """It looks at the order, asks, and passes on what the user answered."""
    if answered := re.search(r"The user answers:\n> (.*)", request.prompt):
        return call(tool, **json.loads(answered[1]))
    if len(request.body["messages"]) == 2:
        return call("get_order_details", order_id="#1")
    return call("stop") if "Error" in request.prompt else call("ask_user", message="Which items, and refunded how?")


def ratings(request, score):
    """`score` is given each criterion's name."""
    names = re.findall(r"^- (\w+): ", request.prompt.rpartition("The criteria:")[2], re.M)
    return json.dumps({"ratings": [{"criterion": name, "reason": "So it is.", "score": score(name)} for name in names]})


def review(quote=None, round=1):
    """Without a quote, the user made no mistake."""
    return json.dumps({"reason": f"Mind {quote}.", "mistake": quote and {"round": round, "quote": quote}})


def cast(answers, **others):
    """A script for all the roles. `answers` has each model's answer as the coder."""
    roles = {
        "tool_agent": faithful_agent,
        "coder": lambda request: answers[request.model],
        "user": diligent_user,
        "reviewer": lambda _: review(),
        "judge": lambda request: ratings(request, lambda _: 5),
    }
    return lambda request: (roles | others)[role_of(request)](request) if request.prompt != "Say OK." else "OK"


async def run(store, *overrides):
    """A whole run, without Ray. Returns its configuration, its id and the results."""
    config, store = load_config(["browser.per_worker=1", *overrides]), Store.create(str(store))
    evaluate, plan = Evaluation(config, StoreCache(store)), FilePlan(config)
    run_id = run_identity(config, plan, "a browser")
    with store.writing():
        ledger = Ledger(store, run_id)
        try:
            results = await asyncio.gather(*map(evaluate, plan.samples(ledger.begin(config, plan))))
        finally:
            await evaluate.memory.save()
            await evaluate.close()
        ledger.record(results)
        ledger.finish()
    return config, run_id, results
