import base64
import logging
import traceback

import pytest
from pydantic import ValidationError

from evalray.core.outcomes import HarnessFault, UsageError
from evalray.models import Chat, Endpoint
from evalray.models.address import Address, with_defaults, worker_environment
from support.model_server import Error, ModelServer, Raw, events

KEY = "sk-sesame0123456789abcdefgh"
URL = "http://localhost/v1"


def test_there_is_no_default_host():
    with pytest.raises(UsageError, match=r"OPENAI_BASE_URL or endpoints\.m\.base_url"):
        Chat("m", Endpoint())


async def test_a_bare_name_is_served_by_the_environment(ask, monkeypatch):
    with ModelServer(lambda request: "Hi") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/")
        monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
        chat = Chat("m", Endpoint())
        await ask(chat)
        await chat.close()
    assert (server.requests[0].model, server.requests[0].headers["authorization"]) == ("m", f"Bearer {KEY}")


async def test_no_key_is_sent_without_one_or_when_switched_off(serve, ask, monkeypatch):
    keyless = serve("Hi")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for server, chat in keyless, serve("Hi", api_key_env=""):
        await ask(chat)
        assert "authorization" not in server.requests[0].headers


@pytest.fixture
def openai_variables(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-sesame")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-sesame")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: open: sesame\nX-Team: sesame")


@pytest.mark.parametrize("home", ["", "http://127.0.0.1:1/v1"])
@pytest.mark.parametrize(
    ("settings", "sent"),
    [({}, []), ({"api_key_env": ""}, []), ({"api_key_env": "OPENAI_API_KEY"}, ["authorization"])],
)
async def test_another_address_gets_only_what_is_named(serve, ask, openai_variables, monkeypatch, home, settings, sent):
    monkeypatch.setenv("OPENAI_BASE_URL", home)
    server, chat = serve("Hi", **settings)
    await ask(chat)
    assert [name for name, value in server.requests[0].headers.items() if "sesame" in value] == sent


async def test_the_environments_address_gets_its_headers(serve, ask, openai_variables, monkeypatch):
    server, chat = serve("Hi", url=lambda url: monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/") or url)
    await ask(chat)
    assert {name: value for name, value in server.requests[0].headers.items() if "sesame" in value} == {
        "authorization": f"Bearer {KEY}",
        "openai-organization": "org-sesame",
        "openai-project": "proj-sesame",
        "x-gateway": "open: sesame",
        "x-team": "sesame",
    }


@pytest.mark.parametrize(
    ("home", "url", "sent"),
    [
        ("", "https://API.openai.com:443/v1/", True),
        ("", "http://api.openai.com/v1", False),
        ("", "https://api.openai.com.example/v1", False),
        (URL, "https://api.openai.com/v1", False),
        (URL, "http://localhost/other/v1", False),
        ("http://[", URL, False),
    ],
)
def test_which_address_the_key_was_set_for(openai_variables, monkeypatch, home, url, sent):
    monkeypatch.setenv("OPENAI_BASE_URL", home)
    assert bool(Address("m", Endpoint(base_url=url)).headers) is sent


@pytest.mark.parametrize(
    ("home", "default_url", "own_url", "sent"),
    [
        ("", URL, None, True),
        ("", URL, f"{URL}/", True),
        ("", URL, "http://localhost:1/v1", False),
        (URL, None, "http://localhost:1/v1", False),
        ("", None, "http://localhost:1/v1", True),
    ],
)
def test_the_default_key_stays_with_the_default_address(monkeypatch, home, default_url, own_url, sent):
    monkeypatch.setenv("OPENAI_BASE_URL", home)
    monkeypatch.setenv("SHARED_KEY", KEY)
    own = Endpoint(base_url=own_url) if own_url else Endpoint()
    merged = with_defaults(own, Endpoint(base_url=default_url, api_key_env="SHARED_KEY"))
    assert ("authorization" in Address("m", merged).headers) is sent


def test_workers_get_unset_variables_as_empty(openai_variables):
    variables = worker_environment([Endpoint()])
    assert (variables["OPENAI_BASE_URL"], variables["OPENAI_ORG_ID"]) == ("", "org-sesame")


async def test_a_server_that_misses_the_key_gets_a_message_on_how_to_send_it(serve, ask, openai_variables):
    _, chat = serve(Error(401))
    with pytest.raises(HarnessFault, match=r"no key was sent.*set endpoints\.m\.api_key_env"):
        await ask(chat)


@pytest.mark.parametrize(
    "url",
    [
        "localhost:8000/v1",
        "ftp://localhost",
        "http://",
        "http://me:sesame/x@localhost",
        "http://[sesame",
        "http://a b",
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(UsageError, match=r"endpoints\.m\.base_url is not a valid") as caught:
        Chat("m", Endpoint(base_url=url))
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


def test_a_named_variable_must_be_set():
    with pytest.raises(UsageError, match="UNSET_TEST_KEY"):
        Chat("m", Endpoint(base_url=URL, api_key_env="UNSET_TEST_KEY"))


def test_a_key_in_place_of_a_variable_is_not_quoted():
    with pytest.raises(UsageError, match="not the key itself") as caught:
        Chat("m", Endpoint(base_url=URL, api_key_env=KEY))
    assert KEY not in str(caught.value)


def test_a_key_that_no_header_can_carry_is_refused(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(UsageError, match="non-ASCII"):
        Chat("m", Endpoint(base_url=URL, api_key_env="OPENAI_API_KEY"))


@pytest.mark.parametrize(
    "settings",
    [{"parameters": {"n": 2}}, {"parameters": {"top_p": float("nan")}}, {"concurrency": 0}, {"timeout": 0}],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValidationError, match=next(iter(settings))):
        Endpoint(**settings)


@pytest.mark.parametrize(
    "echo",
    [
        Error(401, f"Incorrect API key provided: {KEY}."),
        Error(401, "Incorrect API key provided: sk-sesame********efgh."),
        Error(500, "." * 385 + KEY),
        Raw(f"Authorization: Bearer {KEY}".encode()),
        events({"error": {"message": f"Bad key {KEY}"}}),
    ],
)
async def test_an_echoed_key_is_hidden(serve, ask, monkeypatch, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    _, chat = serve(echo, retries=0)
    with pytest.raises(HarnessFault, match=r"\[hidden\]") as caught:
        await ask(chat)
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(("key", "text"), [(KEY, "Bad key [hidden]"), ("EMPTY", "Bad key EMPTY")])
async def test_an_answer_loses_a_real_key_but_not_a_placeholder(serve, ask, monkeypatch, key, text):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    _, chat = serve(f"Bad key {key}")
    assert (await ask(chat)).text == text


async def test_credentials_in_the_address_are_sent_but_not_shown(serve, ask, caplog):
    caplog.set_level(logging.DEBUG)
    server, chat = serve(
        lambda request: Error(400, f"No: {request.path} {request.headers['authorization']} open/sesame"),
        url=lambda url: url.replace("//", "//me:open%2Fsesame@") + "?key=sesame%2B2",
    )
    with pytest.raises(HarnessFault) as caught:
        await ask(chat)

    token = base64.b64encode(b"me:open/sesame").decode()
    assert server.requests[0].headers["authorization"] == f"Basic {token}"
    assert server.requests[0].path == "/v1/chat/completions?key=sesame%2B2"
    shown = f"{caught.value} {caplog.text}"
    assert server.url in shown
    assert "sesame" not in shown
    assert token not in shown
