"""Tools for a shop's database in the layout of tau-bench's retail domain, written from that domain's policy.

They therefore refuse the reference action of task 105, in which a gift card of 17.00 is to pay 21.10. Asking for
exactly that exchange solves it.
"""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from evalray.recipes.genui.database import Database, Refusal, Row, Tables
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.domains import wallet

Ids = Annotated[list[str], Field(min_length=1)]


def find_user_id_by_name_zip(db: Database, first_name: str, last_name: str, zip: str) -> str:
    """The id of the user with this name and zip code."""
    wanted = first_name.casefold(), last_name.casefold(), zip
    return wallet.only(
        [
            key
            for key, user in db["users"].items()
            if (user["name"]["first_name"].casefold(), user["name"]["last_name"].casefold(), user["address"]["zip"])
            == wanted
        ]
    )


def get_order_details(db: Database, order_id: str) -> Row:
    """An order with its status, items, address and payments. An order's id starts with "#"."""
    return db.find("orders", order_id)


def get_product_details(db: Database, product_id: str) -> Row:
    """A product with all its variants. Each variant has an item id, options, a price and its availability."""
    return db.find("products", product_id)


def list_all_product_types(db: Database) -> dict[str, str]:
    """The id of each product, by its name."""
    return dict(sorted((product["name"], key) for key, product in db["products"].items()))


def cancel_pending_order(db: Database, order_id: str, reason: Literal["no longer needed", "ordered by mistake"]) -> Row:
    """Cancel a pending order and refund it."""
    order, user = _order(db, order_id, "pending")
    wallet.refund(user, order)
    order.update(status="cancelled", cancel_reason=reason)
    return order


def modify_pending_order_address(
    db: Database, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Row:
    """Send a pending order to another address."""
    order, _ = _order(db, order_id, "pending")
    order["address"] = _address(address1, address2, city, country, state, zip)
    return order


def modify_pending_order_payment(db: Database, order_id: str, payment_method_id: str) -> Row:
    """Pay for a pending order with another payment method, and refund the first."""
    order, user = _order(db, order_id, "pending")
    paid = wallet.paid(order)
    if payment_method_id in paid:
        raise Refusal("the order is already paid with that method")
    wallet.settle(user, order, payment_method_id, round(sum(paid.values()), 2))
    for method_id, total in paid.items():
        wallet.settle(user, order, method_id, -total)
    return order


def modify_pending_order_items(
    db: Database, order_id: str, item_ids: Ids, new_item_ids: Ids, payment_method_id: str
) -> Row:
    """Replace items of a pending order, each with the variant at the same position in new_item_ids. The payment
    method pays or receives the price difference."""
    order, user = _order(db, order_id, "pending")
    swaps = _swaps(db, order, item_ids, new_item_ids)
    wallet.settle(user, order, payment_method_id, _price_difference(swaps))
    for item, variant in swaps:
        item.update(item_id=variant["item_id"], price=variant["price"], options=variant["options"])
    order["status"] = "pending (items modified)"
    return order


def return_delivered_order_items(db: Database, order_id: str, item_ids: Ids, payment_method_id: str) -> Row:
    """Ask to return items of a delivered order. The payment method will receive the refund."""
    order, user = _order(db, order_id, "delivered")
    method = wallet.method_of(user, payment_method_id)
    if method["source"] != "gift_card" and payment_method_id not in wallet.paid(order):
        raise Refusal("a refund goes to the original payment method or to a gift card")
    _require_items(order, item_ids)
    order.update(status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id)
    return order


def exchange_delivered_order_items(
    db: Database, order_id: str, item_ids: Ids, new_item_ids: Ids, payment_method_id: str
) -> Row:
    """Ask to exchange items of a delivered order, each for the variant at the same position in new_item_ids. The
    payment method will pay or receive the price difference."""
    order, user = _order(db, order_id, "delivered")
    swaps = _swaps(db, order, item_ids, new_item_ids)
    difference = _price_difference(swaps)
    wallet.method_of(user, payment_method_id, covering=difference)
    order.update(
        status="exchange requested",
        exchange_items=[item["item_id"] for item, _ in swaps],
        exchange_new_items=[variant["item_id"] for _, variant in swaps],
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )
    return order


def modify_user_address(
    db: Database, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Row:
    """Change a user's default address."""
    user = db.find("users", user_id)
    user["address"] = _address(address1, address2, city, country, state, zip)
    return user


def _address(*parts: str) -> Row:
    return dict(zip(("address1", "address2", "city", "country", "state", "zip"), parts, strict=True))


def _order(db: Database, order_id: str, status: str) -> tuple[Row, Row]:
    order = db.find("orders", order_id)
    if order["status"] != status:
        raise Refusal(f"the order is {order['status']}, not {status}")
    return order, db.find("users", order["user_id"])


def _require_items(order: Row, item_ids: list[str]) -> None:
    if lacking := Counter(item_ids) - Counter(item["item_id"] for item in order["items"]):
        raise Refusal(f"the order has no item {next(iter(lacking))!r}, or not so many")


def _swaps(db: Database, order: Row, item_ids: list[str], new_item_ids: list[str]) -> list[tuple[Row, Row]]:
    """Each line of the order with its new variant, sorted so that the order of the arguments leaves no mark."""
    if len(item_ids) != len(new_item_ids):
        raise Refusal("item_ids and new_item_ids differ in length")
    _require_items(order, item_ids)
    lines, swaps = list(order["items"]), []
    for old, new in sorted(zip(item_ids, new_item_ids, strict=True)):
        line = lines.pop([each["item_id"] for each in lines].index(old))
        variant = db.find("products", line["product_id"])["variants"].get(new)
        if variant is None or new == old:
            raise Refusal(f"{new!r} is not another variant of the product {line['name']}")
        if not variant["available"]:
            raise Refusal(f"{new!r} is not available")
        swaps.append((line, variant))
    return swaps


def _price_difference(swaps: list[tuple[Row, Row]]) -> float:
    return round(float(sum(variant["price"] - item["price"] for item, variant in swaps)), 2)


def shop(rules: str, tables: Tables) -> Domain:
    return Domain(
        name="retail",
        rules=rules,
        data=lambda _: tables,
        reads=(
            wallet.find_user_id_by_email,
            find_user_id_by_name_zip,
            wallet.get_user_details,
            get_order_details,
            get_product_details,
            list_all_product_types,
        ),
        writes=(
            cancel_pending_order,
            modify_pending_order_address,
            modify_pending_order_payment,
            modify_pending_order_items,
            return_delivered_order_items,
            exchange_delivered_order_items,
            modify_user_address,
        ),
        unordered=("items", "payment_history"),
    )
