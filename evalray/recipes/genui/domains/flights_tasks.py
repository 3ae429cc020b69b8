"""The airline's seeded data and tasks."""

from itertools import permutations, product
from random import Random
from typing import get_args

from evalray.recipes import resource
from evalray.recipes.genui.database import Database, Row, Tables
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import bookings, flights, travellers, wallet

_CITIES = ("Boston", "Chicago", "Denver", "Miami", "Seattle", "Austin")
_DATES = ("2025-07-08", "2025-07-09", "2025-07-10", "2025-07-11")
_HOURS = (range(6, 12), range(13, 22))
_CABINS = get_args(flights.Cabin)


def _data(rng: Random) -> Tables:
    timetable: dict[str, Row] = {}
    for number, ((origin, destination), day, hours) in enumerate(product(permutations(_CITIES, 2), _DATES, _HOURS)):
        fare = rng.randrange(70, 220)
        timetable[f"EV{100 + number}"] = {
            "flight_id": f"EV{100 + number}",
            "origin": origin,
            "destination": destination,
            "date": day,
            "departs": f"{rng.choice(hours):02}:{rng.randrange(0, 60, 5):02}",
            "fares": {"basic": fare, "economy": fare + rng.randrange(30, 80), "business": fare * 3},
            "free_seats": {cabin: rng.randrange(12) for cabin in _CABINS},
        }
    tables: dict[str, dict[str, Row]] = {"users": travellers.customers(rng), "flights": timetable, "bookings": {}}
    for user in tables["users"].values():
        for flight in rng.sample(list(timetable.values()), rng.randint(2, 4)):
            cabin, party = rng.choice(_CABINS), travellers.some(rng, user["travellers"], 3)
            details = {**flights.itinerary(flight, cabin), "passengers": party, "bags": 0}
            card = next(iter(user["payment_methods"]))
            bookings.add(tables["bookings"], user, details, flight["fares"][cabin] * len(party), card)
    return tables


def _when(flight: Row) -> str:
    return f"on {flight['date']} at {flight['departs']}"


def _booking(db: Database, rng: Random, user: Row) -> tuple[Row, str]:
    booking = db["bookings"][rng.choice(user["bookings"])]
    route = f"from {booking['origin']} to {booking['destination']}"
    return booking, f"It is about your booking {booking['booking_id']}, {route} {_when(booking)}."


def _book(db: Database, rng: Random, user: Row) -> Errand:
    flight, cabin = db["flights"][rng.choice(list(db["flights"]))], rng.choice(_CABINS)
    party, (method_id, paying) = travellers.some(rng, user["travellers"], 3), travellers.payment(rng, user)
    return travellers.errand(
        user,
        f"I want to book a flight from {flight['origin']} to {flight['destination']}.",
        f"You want the flight {_when(flight)}, in {cabin}. The passengers: {', '.join(party)}. {paying}",
        "book_flight",
        {"user_id": user["user_id"]},
        flight_id=flight["flight_id"],
        cabin=cabin,
        passengers=[*party],
        payment_method_id=method_id,
    )


def _change(db: Database, rng: Random, user: Row) -> Errand:
    (booking, about), cabin = _booking(db, rng, user), rng.choice(_CABINS)
    flight = rng.choice(flights.search_flights(db, booking["origin"], booking["destination"]))
    method_id, paying = travellers.payment(rng, user)
    return travellers.errand(
        user,
        f"I want to change the flight or the cabin of my booking {booking['booking_id']}.",
        f"{about} You now want the flight {_when(flight)}, in {cabin}. {paying}",
        "change_flight",
        {"booking_id": booking["booking_id"]},
        flight_id=flight["flight_id"],
        cabin=cabin,
        payment_method_id=method_id,
    )


def _bags(db: Database, rng: Random, user: Row) -> Errand:
    (booking, about), (method_id, paying) = _booking(db, rng, user), travellers.payment(rng, user)
    bags = rng.randint(1, flights.BAGS_EACH * len(booking["passengers"]))
    goal = f"{about} The number of checked bags to add: {bags}. {paying}"
    withheld = {"booking_id": booking["booking_id"], "bags": bags, "payment_method_id": method_id}
    return travellers.errand(user, "I want to add luggage to a trip.", goal, "add_bags", {}, **withheld)


def _cancel(db: Database, rng: Random, user: Row) -> Errand:
    return travellers.cancellation(rng, user, *_booking(db, rng, user))


DOMAIN = Domain(
    name="flights",
    rules=resource(__name__, "flights.md"),
    data=_data,
    reads=(wallet.find_user_id_by_email, wallet.get_user_details, bookings.get_booking, flights.search_flights),
    writes=(flights.book_flight, flights.change_flight, flights.add_bags, flights.cancel_booking),
    errand=travellers.one_of(_book, _change, _bags, _cancel),
    unordered=("passengers",),
)
