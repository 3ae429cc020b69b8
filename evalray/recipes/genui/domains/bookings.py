"""The tools and rules that flights and hotels share."""

from collections.abc import MutableMapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from evalray.recipes.genui.database import Database, Refusal, Row
from evalray.recipes.genui.domains import wallet

Names = Annotated[list[str], Field(min_length=1)]
Reason = Literal["change of plans", "illness", "booked by mistake", "found a better price"]


def get_booking(db: Database, booking_id: str) -> Row:
    """A booking with its status and payments."""
    return db.find("bookings", booking_id)


def cancel_booking(db: Database, booking_id: str, reason: Reason) -> Row:
    """Cancel a refundable booking, and refund it to the methods that paid for it."""
    booking, user = confirmed(db, booking_id)
    if not booking["refundable"]:
        raise Refusal("the booking is not refundable")
    wallet.refund(user, booking)
    booking.update(status="cancelled", cancel_reason=reason)
    return booking


def confirmed(db: Database, booking_id: str) -> tuple[Row, Row]:
    """A booking that can still be changed, and its owner."""
    booking = db.find("bookings", booking_id)
    if booking["status"] != "confirmed":
        raise Refusal(f"the booking is {booking['status']}")
    return booking, db["users"][booking["user_id"]]


def require_among(chosen: Sequence[str], allowed: Sequence[str], what: str) -> None:
    for each in chosen:
        if each not in allowed:
            raise Refusal(f"{each!r} is not among {what}")
    if len(set(chosen)) < len(chosen):
        raise Refusal(f"one of {what} is named twice")


def add(table: MutableMapping[str, Row], user: Row, details: Row, price: float, method_id: str) -> Row:
    booking_id = f"B{10_001 + len(table)}"
    booking = {"booking_id": booking_id, "user_id": user["user_id"], "status": "confirmed", **details}
    booking["payment_history"] = []
    wallet.settle(user, booking, method_id, price)
    table[booking_id] = booking
    user["bookings"].append(booking_id)
    return booking
