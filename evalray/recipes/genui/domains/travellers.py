"""Made-up customers for the flights and hotels domains, and the way in which they speak."""

from collections.abc import Callable, Sequence
from random import Random
from typing import get_args

from pydantic import JsonValue

from evalray.recipes.genui.database import Database, Row
from evalray.recipes.genui.domain import Errand
from evalray.recipes.genui.domains import bookings, wallet

_CUSTOMERS = 400
_FIRST = "Ada Amir Bea Chen Dara Elif Femi Gus Hana Ines Jon Kira Leo Mina Nils Omar Pia Ravi Sara Teo Uma Wen"
_LAST = "Abara Berg Costa Dubois Eze Fischer Gupta Haddad Ito Jansen Kim Lopez Moreau Novak Okoye Petrov Rossi Sato"


def customers(rng: Random) -> dict[str, Row]:
    users: dict[str, Row] = {}
    for number in range(1000, 1000 + _CUSTOMERS):
        last = rng.choice(_LAST.split())
        first, *others = rng.sample(_FIRST.split(), rng.randint(3, 5))
        cards = zip(("visa", "mastercard"), rng.sample(range(1000, 10_000), 2), strict=True)
        methods: list[Row] = [
            {"id": f"card_{number}_{at}", "source": "credit_card", "brand": brand, "last_four": str(digits)}
            for at, (brand, digits) in enumerate(cards, 1)
        ]
        methods.append({"id": f"gift_{number}", "source": "gift_card", "balance": rng.randrange(50, 1500, 10)})
        users[f"U{number}"] = {
            "user_id": f"U{number}",
            "name": f"{first} {last}",
            "email": f"{first}.{last}{number}@example.com".lower(),
            "travellers": [f"{each} {last}" for each in (first, *others)],
            "payment_methods": {each["id"]: each for each in methods},
            "bookings": [],
        }
    return users


def some(rng: Random, choices: Sequence[str], most: int) -> list[str]:
    """At least one, in the order in which they are listed."""
    chosen = rng.sample(choices, rng.randint(1, min(most, len(choices))))
    return [each for each in choices if each in chosen]


def payment(rng: Random, user: Row) -> tuple[str, str]:
    """A payment method's id, and the sentence of a goal that chooses it."""
    method_id = rng.choice(list(user["payment_methods"]))
    return method_id, f"Use {wallet.in_words(user, method_id)} for any charge or refund."


def errand(user: Row, request: str, goal: str, tool: str, given: Row, **withheld: JsonValue) -> Errand:
    return Errand(
        request=f"I am {user['name']}, {user['email']}. {request}",
        goal=goal,
        tool=tool,
        arguments=given | withheld,
        withheld=tuple(withheld),
    )


def cancellation(rng: Random, user: Row, booking: Row, about: str) -> Errand:
    reason = rng.choice(get_args(bookings.Reason))
    goal = f"{about} You want it cancelled. Your reason: {reason}."
    withheld = {"booking_id": booking["booking_id"], "reason": reason}
    return errand(user, "I want to cancel a booking.", goal, "cancel_booking", {}, **withheld)


def one_of(*kinds: Callable[[Database, Random, Row], Errand]) -> Callable[[Database, Random], Errand]:
    """Draws a customer and one of these kinds of task."""
    return lambda db, rng: rng.choice(kinds)(db, rng, db["users"][rng.choice(list(db["users"]))])
