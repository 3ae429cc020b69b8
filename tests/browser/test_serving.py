"""Who the loopback server answers."""

from contextlib import closing
from http.client import HTTPConnection

import pytest

from evalray.browser.serving import MAX_BODY_BYTES, HttpResponse, LoopbackServer


def echo(request):
    return HttpResponse.json([request.path, request.json() if request.method == "POST" else request.query.get("q")])


@pytest.fixture(scope="module")
def server():
    with LoopbackServer(echo, public={"/open"}, guests=lambda request: HttpResponse(b"guest")) as server:
        yield server


def ask(server, target="/", body=None, **headers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", target, body, named)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


@pytest.fixture(scope="module")
def home(server):
    return "/?" + server.address.partition("?")[2]


def test_only_the_token_opens_it_and_it_sets_no_cookie(server, home):
    wrong = ("/", "/?token=", "/?token=wrong", "/?token=%C3%A9", home[:-1], "/open?token=wrong")
    assert {ask(server, target)[0] for target in wrong} == {403}
    assert (ask(server, "/open")[0], ask(server, "/open", body="{}")[0]) == (200, 403)
    status, body, headers = ask(server, f"/a%20b{home[1:]}&q=c%26d")
    assert "Set-Cookie" not in headers
    assert (status, body) == (200, '["/a b","c&d"]')
    assert "default-src 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),  # through a tunnel
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),  # a shared link
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "image"}, 403),
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"}, 403),
    ],
)
def test_another_site_can_only_link_to_it(server, home, headers, status):
    assert ask(server, home, **headers)[0] == status


def test_a_guest_never_reaches_the_handler(server, home):
    assert ask(server, home, Host="app.localhost")[:2] == (200, "guest")


def test_a_body_is_a_json_object_of_bounded_size(server, home):
    assert ask(server, home, body='{"a": 1}')[:2] == (200, '["/",{"a":1}]')
    assert [ask(server, home, body=body)[0] for body in ("{", "[]", b"\xff", "[" * 100_000)] == [400] * 4
    assert ask(server, home, body="", Content_Length=str(MAX_BODY_BYTES + 1))[0] == 413
