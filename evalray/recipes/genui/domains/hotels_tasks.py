"""The hotel chain's seeded data and tasks."""

from datetime import date, timedelta
from random import Random
from typing import get_args

from evalray.recipes import resource
from evalray.recipes.genui.database import Row, Tables
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import bookings, hotels, wallet
from evalray.recipes.genui.domains.customers import Customer, one_of, some, with_bookings

_CITIES = ("Lisbon", "Kyoto", "Oslo", "Quito", "Nairobi", "Vienna", "Hanoi", "Montreal")
_NAMES = ("Harbour", "Old Town", "Garden", "Station", "Riverside", "Hilltop", "Market", "Museum")
_SLEEPS = {"single": 1, "double": 2, "family room": 4, "suite": 3}


def _data(rng: Random) -> Tables:
    chain: dict[str, Row] = {}
    for city in _CITIES:
        for name in rng.sample(_NAMES, 4):
            key, base = f"H{100 + len(chain)}", rng.randrange(50, 140)
            chain[key] = {
                "hotel_id": key,
                "name": f"{name} Hotel",
                "city": city,
                "refundable": rng.random() < 0.75,
                "rooms": {
                    room: {"sleeps": sleeps, "rate": base + at * rng.randrange(30, 40)}
                    for at, (room, sleeps) in enumerate(_SLEEPS.items())
                },
                "extras": {each: rng.randrange(15, 90, 5) for each in rng.sample(get_args(hotels.Extra), 3)},
            }

    def booking(user: Row, hotel: Row) -> tuple[Row, float]:
        room = rng.choice(list(_SLEEPS))
        details = hotels.stay(hotel, room, *_dates(rng), some(rng, user["travellers"], _SLEEPS[room]))
        return details | {"extras": []}, details["room_price"]

    return with_bookings(rng, "hotels", chain, booking)


def _dates(rng: Random) -> tuple[date, date]:
    check_in = hotels.TODAY + timedelta(rng.randint(7, 120))
    return check_in, check_in + timedelta(rng.randint(1, 7))


def _room(rng: Random) -> tuple[Row, str]:
    room, (check_in, check_out) = rng.choice(list(_SLEEPS)), _dates(rng)
    arguments = {"room": room, "check_in": str(check_in), "check_out": str(check_out)}
    return arguments, f"a {room}, checking in on {check_in} and out on {check_out}"


def _describe(booking: Row) -> str:
    return f"at the {booking['hotel']} in {booking['city']} from {booking['check_in']}"


def _book(customer: Customer) -> Errand:
    hotel, (room, wish) = customer.pick("hotels"), _room(customer.rng)
    party = some(customer.rng, customer.user["travellers"], _SLEEPS[room["room"]])
    request = f"I want to book a room in {hotel['city']}."
    goal = f"At the {hotel['name']} you want {wish}. The guests: {', '.join(party)}."
    return customer.book("book_room", request, goal, hotel_id=hotel["hotel_id"], **room, guests=[*party])


def _change(customer: Customer) -> Errand:
    booking, (room, wish) = customer.pick_booking(), _room(customer.rng)
    return customer.change("change_stay", booking, "the room or the dates", wish, **room)


def _extras(customer: Customer) -> Errand:
    def draw(booking: Row) -> tuple[str, Row]:
        extras = some(customer.rng, list(customer.db["hotels"][booking["hotel_id"]]["extras"]), 3)
        return f"You want to add: {', '.join(extras)}.", {"extras": extras}

    return customer.add("add_extras", "I want to add extras to a stay.", draw)


DOMAIN = Domain(
    name="hotels",
    rules=resource(__name__, "hotels.md"),
    data=_data,
    reads=(
        wallet.find_user_id_by_email,
        wallet.get_user_details,
        bookings.get_booking,
        hotels.search_hotels,
        hotels.get_hotel,
    ),
    writes=(hotels.book_room, hotels.change_stay, hotels.add_extras, bookings.cancel_booking),
    errand=one_of(_describe, _book, _change, _extras, Customer.cancel),
    unordered=("guests", "extras"),
)
