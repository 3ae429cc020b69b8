"""The airline's seeded data and tasks."""

from itertools import permutations, product
from random import Random
from typing import get_args

from evalray.recipes import resource
from evalray.recipes.genui.database import Row, Tables
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import bookings, flights, wallet
from evalray.recipes.genui.domains.customers import Customer, one_of, some, with_bookings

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

    def booking(user: Row, flight: Row) -> tuple[Row, float]:
        cabin, party = rng.choice(_CABINS), some(rng, user["travellers"], 3)
        return {**flights.itinerary(flight, cabin), "passengers": party, "bags": 0}, flight["fares"][cabin] * len(party)

    return with_bookings(rng, "flights", timetable, booking)


def _when(flight: Row) -> str:
    return f"on {flight['date']} at {flight['departs']}"


def _describe(booking: Row) -> str:
    return f"from {booking['origin']} to {booking['destination']} {_when(booking)}"


def _book(customer: Customer) -> Errand:
    flight, cabin = customer.pick("flights"), customer.rng.choice(_CABINS)
    party = some(customer.rng, customer.user["travellers"], 3)
    request = f"I want to book a flight from {flight['origin']} to {flight['destination']}."
    goal = f"You want the flight {_when(flight)}, in {cabin}. The passengers: {', '.join(party)}."
    return customer.book("book_flight", request, goal, flight_id=flight["flight_id"], cabin=cabin, passengers=[*party])


def _change(customer: Customer) -> Errand:
    booking, cabin = customer.pick_booking(), customer.rng.choice(_CABINS)
    flight = customer.rng.choice(flights.search_flights(customer.db, booking["origin"], booking["destination"]))
    what, wish = "the flight or the cabin", f"the flight {_when(flight)}, in {cabin}"
    return customer.change("change_flight", booking, what, wish, flight_id=flight["flight_id"], cabin=cabin)


def _bags(customer: Customer) -> Errand:
    def draw(booking: Row) -> tuple[str, Row]:
        bags = customer.rng.randint(1, flights.BAGS_EACH * len(booking["passengers"]))
        return f"The number of checked bags to add: {bags}.", {"bags": bags}

    return customer.add("add_bags", "I want to add luggage to a trip.", draw)


DOMAIN = Domain(
    name="flights",
    rules=resource(__name__, "flights.md"),
    data=_data,
    reads=(wallet.find_user_id_by_email, wallet.get_user_details, bookings.get_booking, flights.search_flights),
    writes=(flights.book_flight, flights.change_flight, flights.add_bags, flights.cancel_booking),
    errand=one_of(_describe, _book, _change, _bags, Customer.cancel),
    unordered=("passengers",),
)
