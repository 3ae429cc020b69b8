import json
import re
from pathlib import Path

import pytest

from evalray.core.outcomes import HarnessFault, UsageError
from evalray.recipes.genui.catalog import find_environment, open_environment, read_tasks
from evalray.recipes.genui.database import Refusal
from evalray.recipes.genui.domains import wallet
from support.genui import RETURN, WANTED, write_shop


def tasks(location, seed=0):
    return list(read_tasks(str(location), seed))


@pytest.mark.parametrize("domain", ["flights", "hotels"])
@pytest.mark.slow
def test_drawn_tasks_are_seeded_distinct_and_withhold_what_the_goal_holds(domain):
    large = tasks(f"{domain}:large")
    assert len({each.scenario.reference.model_dump_json() for each in large}) == 1000
    assert (tasks(domain), len({each.category for each in large})) == (large[:300], 4)
    assert [each.prompt for each in tasks(f"{domain}:5", seed=1)] != [each.prompt for each in large[:5]]
    env = find_environment(large[0].scenario.origin)
    db = env.db.copy()
    users = {user["email"]: user for user in db["users"].values()}
    for task in large:
        scenario, (who, _, request) = task.scenario, task.prompt.partition(".com. ")
        user = users[f"{who.split()[-1]}.com"]
        assert len(scenario.withheld) >= 2
        for name in scenario.withheld:
            value = scenario.reference.arguments[name]
            words = {
                "payment_method_id": lambda key, user=user: wallet.in_words(user, key),
                "hotel_id": lambda key: db["hotels"][key]["name"],
                "flight_id": lambda key: "{date} at {departs}".format_map(db["flights"][key]),
            }.get(name, str)
            for each in value if isinstance(value, list) else [value]:
                assert (words(each) in scenario.goal, words(each) in request) == (True, False)
    assert len(large[0].model_dump_json()) < 1500  # the data stays behind


def test_a_flight_that_is_booked_changed_and_cancelled_leaves_seats_and_money_as_they_were():
    env = open_environment("flights", 0)
    first = env.db.copy()
    user = next(each for each in first["users"].values() if list(each["payment_methods"].values())[2]["balance"] > 1400)
    gift = {"payment_method_id": list(user["payment_methods"])[2]}
    flight = next(each for each in first["flights"].values() if min(each["free_seats"].values()) > 1)
    seat = {"flight_id": flight["flight_id"], "cabin": "economy"}
    booking, db = env.domain.call(
        first, "book_flight", {"user_id": user["user_id"], "passengers": user["travellers"][:2]} | seat | gift
    )
    mine = {"booking_id": booking["booking_id"]}
    db = env.domain.call(db, "change_flight", mine | seat | gift | {"cabin": "business"})[1]
    booking, db = env.domain.call(db, "add_bags", mine | gift | {"bags": 4})
    assert wallet.paid(booking) == {gift["payment_method_id"]: 2 * flight["fares"]["business"] + 4 * 35}
    assert db.copy()["flights"][flight["flight_id"]]["free_seats"]["business"] == flight["free_seats"]["business"] - 2
    with pytest.raises(Refusal, match="2 bags at most"):
        env.domain.call(db, "add_bags", mine | gift | {"bags": 1})
    db = env.domain.call(db, "cancel_booking", mine | {"reason": "illness"})[1]
    assert db["flights"][flight["flight_id"]] == flight
    assert db["users"][user["user_id"]]["payment_methods"] == user["payment_methods"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"check_in": "2025-06-14", "check_out": "2025-06-16"}, "a stay starts on"),
        ({"check_out": "9999-12-31"}, "1 to 14 nights"),
        ({"check_in": "soon"}, "wrong arguments. check_in"),
        ({"room": "single"}, "sleeps only 1"),
        ({"guests": ["A Stranger"]}, "saved travellers"),
    ],
)
def test_a_hotel_refuses(change, reason):
    env = open_environment("hotels", 0)
    stay = {"hotel_id": "H100", "room": "double", "check_in": "2025-07-01", "check_out": "2025-07-03"}
    party = {"user_id": "U1000", "guests": env.db.copy()["users"]["U1000"]["travellers"][:2]}
    arguments = stay | party | {"payment_method_id": "card_1000_1"}
    booking, db = env.domain.call(env.db, "book_room", arguments)
    assert booking["room_price"] == 2 * db["hotels"]["H100"]["rooms"]["double"]["rate"]
    with pytest.raises(Refusal, match=reason):
        env.domain.call(env.db, "book_room", arguments | change)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_reads_the_same_however_it_was_saved(shop, encoding):
    clean = tasks(shop)
    for path in shop.iterdir():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert tasks(shop) == tasks(shop / "tasks.json") == clean
    assert "Adá" in clean[0].prompt


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("db.json", None, "db.json: cannot be read"),
        ("db.json", '{"users": {}, "reservations": {}}', "has 'orders'"),
        ("db.json", '{"users": {}, "orders": {"#1": {}}, "products": {}}', "task 0: a row that it needs"),
        ("tasks.json", "[{", "tasks.json is not JSON"),
        ("tasks.json", "[]", "no task has exactly one writing action"),
        ("tasks.json", '[{"id": 1}]', "entry 1: evaluation_criteria: Field required"),
    ],
)
def test_a_bad_folder_is_named(shop, name, text, message):
    (shop / name).unlink() if text is None else (shop / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        tasks(shop)


@pytest.mark.parametrize(
    ("action", "message"),
    [(("book_reservation", {}), "not a retail tool"), ((RETURN, WANTED | {"item_ids": ["x"]}), "no product has")],
)
def test_a_bad_reference_is_named(tmp_path, action, message):
    with pytest.raises(UsageError, match=f"task 0: .*{message}"):
        tasks(write_shop(tmp_path, action))


@pytest.mark.parametrize("location", ["flights:0", "flights:x", "hotels:100001", "flight:3"])
def test_a_bad_size_or_name_is_refused(location):
    with pytest.raises(UsageError, match=r"a number from 1|Did you mean 'flights'"):
        tasks(location)


def test_a_worker_refuses_other_data_than_was_planned(shop):
    origin = tasks(shop)[0].scenario.origin
    (shop / "db.json").write_text(json.dumps(json.loads((shop / "db.json").read_text()) | {"orders": {}}))
    with pytest.raises(HarnessFault, match="not what it was"):
        find_environment(origin)
    (shop / "db.json").unlink()
    with pytest.raises(HarnessFault, match="same files at the same path"):
        find_environment(origin)


def test_the_manuals_domain_makes_tasks_until_it_has_no_more(tmp_path):
    page = (Path(__file__).parents[3] / "docs/recipes/genui.md").read_text()
    (path := tmp_path / "library.py").write_text(
        next(e for e in re.findall(r"```python\n(.*?)```", page, re.S) if "DOMAIN =" in e)
    )
    assert [each.id for each in tasks(f"{path}:2")] == ["library-1", "library-2"]
    with pytest.raises(UsageError, match="gave only 6 of 300 tasks"):
        tasks(path)
    path.write_text("DOMAIN = 1 / 0")
    with pytest.raises(UsageError, match=r"library\.py: ZeroDivisionError"):
        tasks(path)
