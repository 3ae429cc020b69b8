"""A hotel chain's tools. hotels.md has the rules that they enforce."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from evalray.recipes.genui.database import Database, Refusal, Row
from evalray.recipes.genui.domains import bookings, wallet

Extra = Literal["breakfast", "parking", "late check-out", "airport transfer"]
TODAY = date(2025, 6, 15)
_MOST_NIGHTS = 14


def search_hotels(db: Database, city: str) -> list[Row]:
    """The hotels of a city, each with its rooms, their nightly rates and the prices of its extras."""
    found = [each for each in db["hotels"].values() if each["city"].casefold() == city.casefold()]
    if not found:
        raise Refusal(f"no hotel there. The cities are {', '.join(sorted({h['city'] for h in db['hotels'].values()}))}")
    return found


def get_hotel(db: Database, hotel_id: str) -> Row:
    """One hotel with its rooms, their nightly rates and the prices of its extras."""
    return db.find("hotels", hotel_id)


def book_room(
    db: Database,
    user_id: str,
    hotel_id: str,
    room: str,
    check_in: date,
    check_out: date,
    guests: bookings.Names,
    payment_method_id: str,
) -> Row:
    """Book one room, by its name in the hotel's list, for some of the user's saved travellers, by their full names."""
    user, hotel = db.find("users", user_id), db.find("hotels", hotel_id)
    bookings.require_among(guests, user["travellers"], "the user's saved travellers")
    details = stay(hotel, room, check_in, check_out, guests)
    return bookings.add(db["bookings"], user, details | {"extras": []}, details["room_price"], payment_method_id)


def change_stay(
    db: Database, booking_id: str, room: str, check_in: date, check_out: date, payment_method_id: str
) -> Row:
    """Give a refundable booking another room in its hotel, other dates or both. The payment method pays or receives
    the price difference."""
    booking, user = bookings.confirmed(db, booking_id)
    if not booking["refundable"]:
        raise Refusal("a booking that is not refundable cannot be changed")
    details = stay(db["hotels"][booking["hotel_id"]], room, check_in, check_out, booking["guests"])
    if details.items() <= booking.items():
        raise Refusal("the booking already has that room and those dates")
    wallet.settle(user, booking, payment_method_id, details["room_price"] - booking["room_price"])
    booking.update(details)
    return booking


def add_extras(
    db: Database, booking_id: str, extras: Annotated[list[Extra], Field(min_length=1)], payment_method_id: str
) -> Row:
    """Add extras that the booking's hotel offers, and that the booking does not have yet."""
    booking, user = bookings.confirmed(db, booking_id)
    prices = db["hotels"][booking["hotel_id"]]["extras"]
    open_to_add = [each for each in prices if each not in booking["extras"]]
    bookings.require_among(extras, open_to_add, "the extras that can be added")
    wallet.settle(user, booking, payment_method_id, sum(prices[each] for each in extras))
    booking["extras"] += extras
    return booking


def stay(hotel: Row, room: str, check_in: date, check_out: date, guests: list[str]) -> Row:
    bookings.require_among([room], list(hotel["rooms"]), "the hotel's rooms")
    kind, nights = hotel["rooms"][room], (check_out - check_in).days
    if check_in < TODAY or not 1 <= nights <= _MOST_NIGHTS:
        raise Refusal(f"a stay starts on {TODAY} or later, and lasts 1 to {_MOST_NIGHTS} nights")
    if len(guests) > kind["sleeps"]:
        raise Refusal(f"the {room} sleeps only {kind['sleeps']}")
    return {
        "hotel_id": hotel["hotel_id"],
        "hotel": hotel["name"],
        "city": hotel["city"],
        "room": room,
        "check_in": check_in.isoformat(),
        "check_out": check_out.isoformat(),
        "guests": guests,
        "room_price": kind["rate"] * nights,
        "refundable": hotel["refundable"],
    }
