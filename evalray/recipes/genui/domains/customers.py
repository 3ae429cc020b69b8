"""Made-up customers for the flights and hotels domains, and the kinds of task that both have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import get_args

from pydantic import JsonValue

from evalray.recipes.genui.database import Database, Row, Tables
from evalray.recipes.genui.domain import Errand
from evalray.recipes.genui.domains import bookings, wallet

_CUSTOMERS = 400
_FIRST = "Ada Amir Bea Chen Dara Elif Femi Gus Hana Ines Jon Kira Leo Mina Nils Omar Pia Ravi Sara Teo Uma Wen"
_LAST = "Abara Berg Costa Dubois Eze Fischer Gupta Haddad Ito Jansen Kim Lopez Moreau Novak Okoye Petrov Rossi Sato"


def _users(rng: Random) -> dict[str, Row]:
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


def with_bookings(
    rng: Random, name: str, offers: dict[str, Row], draw: Callable[[Row, Row], tuple[Row, float]]
) -> Tables:
    """A domain's tables. `draw` gives the details and the price of a user's booking of an offer."""
    tables: dict[str, dict[str, Row]] = {"users": _users(rng), name: offers, "bookings": {}}
    for user in tables["users"].values():
        for offer in rng.sample(list(offers.values()), rng.randint(2, 4)):
            bookings.add(tables["bookings"], user, *draw(user, offer), next(iter(user["payment_methods"])))
    return tables


@dataclass(frozen=True)
class Customer:
    """Draws one task. The order of the draws decides which tasks a seed gives."""

    db: Database
    rng: Random
    user: Row
    describe: Callable[[Row], str]  # a booking

    def pick(self, table: str) -> Row:
        return self.db[table][self.rng.choice(list(self.db[table]))]

    def pick_booking(self) -> Row:
        return self.db["bookings"][self.rng.choice(self.user["bookings"])]

    def book(self, tool: str, request: str, goal: str, **withheld: JsonValue) -> Errand:
        payment, paying = self._payment()
        return self._errand(tool, request, f"{goal} {paying}", {"user_id": self.user["user_id"]}, withheld | payment)

    def change(self, tool: str, booking: Row, what: str, wish: str, **withheld: JsonValue) -> Errand:
        payment, paying = self._payment()
        request = f"I want to change {what} of my booking {booking['booking_id']}."
        goal = f"{self._about(booking)} You now want {wish}. {paying}"
        return self._errand(tool, request, goal, {"booking_id": booking["booking_id"]}, withheld | payment)

    def add(self, tool: str, request: str, draw: Callable[[Row], tuple[str, Row]]) -> Errand:
        """`draw` gives what to add to a booking, in words and as arguments."""
        booking, (payment, paying) = self.pick_booking(), self._payment()
        wish, arguments = draw(booking)
        withheld = {"booking_id": booking["booking_id"], **arguments, **payment}
        return self._errand(tool, request, f"{self._about(booking)} {wish} {paying}", {}, withheld)

    def cancel(self) -> Errand:
        booking, reason = self.pick_booking(), self.rng.choice(get_args(bookings.Reason))
        goal = f"{self._about(booking)} You want it cancelled. Your reason: {reason}."
        withheld = {"booking_id": booking["booking_id"], "reason": reason}
        return self._errand("cancel_booking", "I want to cancel a booking.", goal, {}, withheld)

    def _about(self, booking: Row) -> str:
        return f"It is about your booking {booking['booking_id']}, {self.describe(booking)}."

    def _payment(self) -> tuple[Row, str]:
        """A payment method as an argument, and the sentence of a goal that chooses it."""
        method_id = self.rng.choice(list(self.user["payment_methods"]))
        return {
            "payment_method_id": method_id
        }, f"Use {wallet.in_words(self.user, method_id)} for any charge or refund."

    def _errand(self, tool: str, request: str, goal: str, given: Row, withheld: Row) -> Errand:
        request = f"I am {self.user['name']}, {self.user['email']}. {request}"
        return Errand(request=request, goal=goal, tool=tool, arguments=given | withheld, withheld=tuple(withheld))


def one_of(
    describe: Callable[[Row], str], *kinds: Callable[[Customer], Errand]
) -> Callable[[Database, Random], Errand]:
    """Draws one of these kinds of task, and then its customer."""
    return lambda db, rng: rng.choice(kinds)(Customer(db, rng, db["users"][rng.choice(list(db["users"]))], describe))
