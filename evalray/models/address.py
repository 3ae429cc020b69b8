"""Where requests go and what authorizes them. No other module reads a key."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, unquote, urlsplit

from evalray.core.outcomes import UsageError
from evalray.models.endpoint import DEFAULT_KEY_VARIABLE, Endpoint

_OPENAI = "https://api.openai.com/v1"
_HEADER_VARIABLES = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_CUSTOM_HEADERS = "OPENAI_CUSTOM_HEADERS"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HIDDEN = "[hidden]"
# Local servers take placeholders such as "x" or "EMPTY", which also occur in innocent text.
_SHORTEST_REAL_KEY = 20
# Servers that echo a key often star out only its middle.
_STARRED_KEY = re.compile(r"[\w-]{1,40}\*{3,}[\w-]*")


class Address:
    """An endpoint's location, split from the credentials that came with it."""

    def __init__(self, name: str, endpoint: Endpoint) -> None:
        parts = _split_url(name, endpoint)
        host = parts.netloc.rpartition("@")[2]
        self.url = f"{parts.scheme}://{host}{_path(parts)}"  # safe to show
        self.query = dict(parse_qsl(parts.query))
        # OpenAI's variables were set for one address, and go to no other unless the user names them.
        is_home = _same_address(self.url, _environment_url() or _OPENAI)
        key = _read_key(name, endpoint.api_key_env) if is_home or "api_key_env" in endpoint.model_fields_set else ""
        self.headers = _environment_headers() if is_home and endpoint.api_key_env else {}
        header_values = list(self.headers.values())
        secrets = [os.environ.get(endpoint.api_key_env, "").strip(), *self.query.values()]
        if parts.username or parts.password:
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            token = b64encode(f"{user}:{password}".encode()).decode()
            self.headers["authorization"] = f"Basic {token}"
            secrets += [user, password, token]
        elif key:
            self.headers["authorization"] = f"Bearer {key}"
        self._secrets = _spellings(secrets)
        # A header can hold a site's address or name, which an answer may use too.
        self._hidden_in_errors = _spellings([*secrets, *header_values])

    def redact(self, message: str) -> str:
        """Remove anything like a credential from an error or a log line."""
        for secret in self._hidden_in_errors:
            # A short one is hidden only as a word of its own, or the key "x" would garble the message.
            pattern = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            message = re.sub(pattern, _HIDDEN, message)
        return _STARRED_KEY.sub(_HIDDEN, message)

    def redact_answer(self, text: str) -> str:
        """Remove only what cannot be the model's own words: a gateway can put its error in an answer."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, _HIDDEN)
        return text


def with_defaults(own: Endpoint, default: Endpoint) -> Endpoint:
    """A model's settings over those for every model. If the default has an address, its key stays with that."""
    shared = default.model_dump(exclude_unset=True)
    default_url = default.base_url or _environment_url()
    if default.api_key_env and own.base_url and default_url and not _same_address(own.base_url, default_url):
        shared.pop("api_key_env", None)
    parameters = default.parameters | own.parameters
    return Endpoint.model_validate(shared | own.model_dump(exclude_unset=True) | {"parameters": parameters})


def worker_environment(endpoints: Iterable[Endpoint]) -> dict[str, str]:
    """What a worker needs to call these. An unset variable goes as empty, so that a node's own is never used."""
    names = ["OPENAI_BASE_URL", _CUSTOM_HEADERS, *_HEADER_VARIABLES, *(endpoint.api_key_env for endpoint in endpoints)]
    return {name: os.environ.get(name, "") for name in names if name}


def _environment_url() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip()


def _environment_headers() -> dict[str, str]:
    """What OpenAI's own client reads from the environment, by header name in lower case."""
    given = [(header, os.environ.get(variable, "")) for variable, header in _HEADER_VARIABLES.items()]
    given += [line.partition(":")[::2] for line in os.environ.get(_CUSTOM_HEADERS, "").split("\n")]
    headers = {name.strip().lower(): value.strip() for name, value in given if value.strip()}
    if not all(_HEADER_NAME.fullmatch(name) and _fits_header(value) for name, value in headers.items()):
        raise UsageError(
            f"{', '.join(_HEADER_VARIABLES)} or {_CUSTOM_HEADERS} holds something that no header can carry. "
            'Use ASCII, and write one "Name: value" to a line in the last.'
        )
    return headers


def _fits_header(value: str) -> bool:
    return value.isascii() and value.isprintable()


def _same_address(first: str, second: str) -> bool:
    """The path counts too, since a gateway can lead each path to another provider."""
    try:
        places = {
            (parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80), _path(parts))
            for parts in (urlsplit(first.strip()), urlsplit(second.strip()))
        }
    except ValueError:
        return False
    return len(places) == 1


def _path(parts: SplitResult) -> str:
    return parts.path.rstrip("/").removesuffix("/chat/completions")


def _spellings(secrets: Iterable[str]) -> list[str]:
    """The longest first, so that no part of one is left."""
    spellings = {
        spelling
        for secret in filter(None, secrets)
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1])
    }
    return sorted(spellings, key=len, reverse=True)


def _split_url(name: str, endpoint: Endpoint) -> SplitResult:
    setting = f"endpoints.{name}.base_url"
    url = (endpoint.base_url or _environment_url()).strip()
    if not url:
        raise UsageError(
            f"Model {name!r} has no address. Set the environment variable OPENAI_BASE_URL or {setting}, "
            "for example to http://localhost:8000/v1 or https://api.openai.com/v1."
        )
    try:
        parts = urlsplit(url)
        # An "@" after the host is the end of a password that holds an unescaped "/", "?" or "#".
        clean = not re.search(r"\s", url) and "@" not in parts.path + parts.query + parts.fragment
        if clean and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass  # Its message can quote a password.
    raise UsageError(
        f"{setting if endpoint.base_url else 'OPENAI_BASE_URL'} is not a valid address. "
        "Write it like http://localhost:8000/v1, and percent-encode special characters."
    )


def _read_key(name: str, variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key and variable not in ("", DEFAULT_KEY_VARIABLE):
        # What does not look like a variable's name may be a key, pasted in its place.
        shown = f" ({variable})" if re.fullmatch(r"[A-Z][A-Z0-9_]*", variable) else ""
        raise UsageError(
            f"endpoints.{name}.api_key_env names a variable{shown} that is not set or is empty. "
            "Export the key, and give this setting the variable's name, not the key itself."
        )
    if not _fits_header(key):
        raise UsageError(f"The key in {variable} holds a line break or a non-ASCII character. Copy it again.")
    return key
