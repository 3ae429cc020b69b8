"""An airline's tools. flights.md has the rules that they enforce."""

from typing import Annotated, Literal

from pydantic import Field

from evalray.recipes.genui.database import Database, Refusal, Row
from evalray.recipes.genui.domains import bookings, wallet

Cabin = Literal["basic", "economy", "business"]
BAG_PRICE = 35
BAGS_EACH = 2


def search_flights(db: Database, origin: str, destination: str) -> list[Row]:
    """All flights from one city to another, with their dates, fares for each passenger and free seats."""
    route = origin.casefold(), destination.casefold()
    flights = db["flights"].values()
    found = [each for each in flights if (each["origin"].casefold(), each["destination"].casefold()) == route]
    if not found:
        raise Refusal(f"no such route. The cities are {', '.join(sorted({each['origin'] for each in flights}))}")
    return found


def book_flight(
    db: Database, user_id: str, flight_id: str, cabin: Cabin, passengers: bookings.Names, payment_method_id: str
) -> Row:
    """Book one flight for some of the user's saved travellers, by their full names."""
    user, flight = db.find("users", user_id), db.find("flights", flight_id)
    bookings.require_among(passengers, user["travellers"], "the user's saved travellers")
    price = _take_seats(flight, cabin, len(passengers))
    details = {**itinerary(flight, cabin), "passengers": passengers, "bags": 0}
    return bookings.add(db["bookings"], user, details, price, payment_method_id)


def change_flight(db: Database, booking_id: str, flight_id: str, cabin: Cabin, payment_method_id: str) -> Row:
    """Move a booking to another flight on its route, another cabin or both. The payment method pays or receives the
    fare difference."""
    booking, user = bookings.confirmed(db, booking_id)
    old, new, people = db["flights"][booking["flight_id"]], db.find("flights", flight_id), len(booking["passengers"])
    if booking["cabin"] == "basic":
        raise Refusal("a booking in basic cannot be changed")
    if (new["origin"], new["destination"]) != (old["origin"], old["destination"]):
        raise Refusal("the new flight is on another route")
    if (flight_id, cabin) == (booking["flight_id"], booking["cabin"]):
        raise Refusal("the booking already has that flight and cabin")
    difference = _take_seats(new, cabin, people) + _take_seats(old, booking["cabin"], -people)
    wallet.settle(user, booking, payment_method_id, difference)
    booking.update(itinerary(new, cabin))
    return booking


def add_bags(db: Database, booking_id: str, bags: Annotated[int, Field(ge=1)], payment_method_id: str) -> Row:
    """Add this many checked bags to those that a booking already has."""
    booking, user = bookings.confirmed(db, booking_id)
    if booking["bags"] + bags > BAGS_EACH * len(booking["passengers"]):
        raise Refusal(f"a passenger may check {BAGS_EACH} bags at most")
    wallet.settle(user, booking, payment_method_id, bags * BAG_PRICE)
    booking["bags"] += bags
    return booking


def cancel_booking(db: Database, booking_id: str, reason: bookings.Reason) -> Row:
    """Cancel a refundable booking, and refund it to the methods that paid for it."""
    booking = bookings.cancel_booking(db, booking_id, reason)
    _take_seats(db["flights"][booking["flight_id"]], booking["cabin"], -len(booking["passengers"]))
    return booking


def itinerary(flight: Row, cabin: str) -> Row:
    copied = {name: flight[name] for name in ("flight_id", "origin", "destination", "date", "departs")}
    return copied | {"cabin": cabin, "refundable": cabin != "basic"}


def _take_seats(flight: Row, cabin: str, count: int) -> int:
    """Returns their price. A negative count gives seats back."""
    if flight["free_seats"][cabin] < count:
        raise Refusal(f"{flight['flight_id']} has too few free seats in {cabin}")
    flight["free_seats"][cabin] -= count
    return int(flight["fares"][cabin] * count)
