"""Customers and their payment methods, which all our domains have in the same shape."""

from evalray.recipes.genui.database import Database, Refusal, Row


def find_user_id_by_email(db: Database, email: str) -> str:
    """The id of the user with this email address."""
    return only([key for key, user in db["users"].items() if user["email"].casefold() == email.casefold()])


def get_user_details(db: Database, user_id: str) -> Row:
    """A user's profile, with their payment methods and the ids of what they have ordered or booked."""
    return db.find("users", user_id)


def only(user_ids: list[str]) -> str:
    if len(user_ids) != 1:
        raise Refusal("several users match" if user_ids else "no user matches")
    return user_ids[0]


def method_of(user: Row, method_id: str, *, covering: float = 0) -> Row:
    if method_id not in user["payment_methods"]:
        raise Refusal(f"the user has no payment method {method_id!r}")
    method: Row = user["payment_methods"][method_id]
    if method["source"] == "gift_card" and method["balance"] < covering:
        raise Refusal(f"the balance of {method_id} is too small")
    return method


def settle(user: Row, purchase: Row, method_id: str, amount: float) -> None:
    """Charge an amount, or refund a negative one. A gift card's balance moves at once."""
    method = method_of(user, method_id, covering=amount)
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] - amount, 2)
    kind = "payment" if amount > 0 else "refund"
    entry = {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method_id}
    purchase["payment_history"].append(entry)


def paid(purchase: Row) -> dict[str, float]:
    """What each payment method is still out of pocket."""
    totals: dict[str, float] = {}
    for entry in purchase["payment_history"]:
        signed = entry["amount"] if entry["transaction_type"] == "payment" else -entry["amount"]
        totals[entry["payment_method_id"]] = round(totals.get(entry["payment_method_id"], 0) + signed, 2)
    return {method_id: total for method_id, total in totals.items() if total > 0}


def refund(user: Row, purchase: Row) -> None:
    for method_id, total in paid(purchase).items():
        settle(user, purchase, method_id, -total)


def in_words(user: Row, method_id: str) -> str:
    """A payment method as its owner knows it: by its id only where nothing else tells two apart."""

    def words(method: Row) -> str:
        if "last_four" in method:
            return f"{method.get('brand', '')} credit card ending in {method['last_four']}".strip()
        return {"paypal": "PayPal account"}.get(method["source"], str(method["source"]).replace("_", " "))

    said = words(method_of(user, method_id))
    twins = sum(words(each) == said for each in user["payment_methods"].values())
    return f"your {said}" if twins == 1 else f"your {said} {method_id}"
