"""The hotel chain's seeded data and tasks."""

from datetime import date, timedelta
from random import Random
from typing import get_args

from evalray.recipes import resource
from evalray.recipes.genui.database import Database, Row, Tables
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.domains import bookings, hotels, travellers, wallet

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
    tables: dict[str, dict[str, Row]] = {"users": travellers.customers(rng), "hotels": chain, "bookings": {}}
    for user in tables["users"].values():
        for hotel in rng.sample(list(chain.values()), rng.randint(2, 4)):
            room = rng.choice(list(_SLEEPS))
            details = hotels.stay(hotel, room, *_dates(rng), travellers.some(rng, user["travellers"], _SLEEPS[room]))
            card = next(iter(user["payment_methods"]))
            bookings.add(tables["bookings"], user, details | {"extras": []}, details["room_price"], card)
    return tables


def _dates(rng: Random) -> tuple[date, date]:
    check_in = hotels.TODAY + timedelta(rng.randint(7, 120))
    return check_in, check_in + timedelta(rng.randint(1, 7))


def _room(rng: Random) -> tuple[Row, str]:
    room, (check_in, check_out) = rng.choice(list(_SLEEPS)), _dates(rng)
    arguments = {"room": room, "check_in": str(check_in), "check_out": str(check_out)}
    return arguments, f"a {room}, checking in on {check_in} and out on {check_out}"


def _booking(db: Database, rng: Random, user: Row) -> tuple[Row, str]:
    booking = db["bookings"][rng.choice(user["bookings"])]
    place = f"the {booking['hotel']} in {booking['city']}"
    return booking, f"It is about your booking {booking['booking_id']}, at {place} from {booking['check_in']}."


def _book(db: Database, rng: Random, user: Row) -> Errand:
    hotel, (room, wish) = db["hotels"][rng.choice(list(db["hotels"]))], _room(rng)
    party = travellers.some(rng, user["travellers"], _SLEEPS[room["room"]])
    method_id, paying = travellers.payment(rng, user)
    return travellers.errand(
        user,
        f"I want to book a room in {hotel['city']}.",
        f"At the {hotel['name']} you want {wish}. The guests: {', '.join(party)}. {paying}",
        "book_room",
        {"user_id": user["user_id"]},
        hotel_id=hotel["hotel_id"],
        **room,
        guests=[*party],
        payment_method_id=method_id,
    )


def _change(db: Database, rng: Random, user: Row) -> Errand:
    (booking, about), (room, wish) = _booking(db, rng, user), _room(rng)
    method_id, paying = travellers.payment(rng, user)
    return travellers.errand(
        user,
        f"I want to change the room or the dates of my booking {booking['booking_id']}.",
        f"{about} You now want {wish}. {paying}",
        "change_stay",
        {"booking_id": booking["booking_id"]},
        **room,
        payment_method_id=method_id,
    )


def _extras(db: Database, rng: Random, user: Row) -> Errand:
    (booking, about), (method_id, paying) = _booking(db, rng, user), travellers.payment(rng, user)
    extras = travellers.some(rng, list(db["hotels"][booking["hotel_id"]]["extras"]), 3)
    goal = f"{about} You want to add: {', '.join(extras)}. {paying}"
    withheld = {"booking_id": booking["booking_id"], "extras": extras, "payment_method_id": method_id}
    return travellers.errand(user, "I want to add extras to a stay.", goal, "add_extras", {}, **withheld)


def _cancel(db: Database, rng: Random, user: Row) -> Errand:
    return travellers.cancellation(rng, user, *_booking(db, rng, user))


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
    errand=travellers.one_of(_book, _change, _extras, _cancel),
    unordered=("guests", "extras"),
)
