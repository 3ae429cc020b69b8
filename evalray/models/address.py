"""Where requests go and what authorizes them. No other module reads a key."""

import json
import os
import re
from base64 import b64encode
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, unquote, urlsplit

from evalray.core.outcomes import UsageError
from evalray.models.endpoint import DEFAULT_KEY_VARIABLE, Endpoint

_HIDDEN = "[hidden]"
# Local servers take placeholders such as "x" or "EMPTY", which also occur in innocent text.
_SHORTEST_REAL_KEY = 20
# Servers that echo a key often star out only its middle.
_STARRED_KEY = re.compile(r"[\w-]{1,40}\*{3,}[\w-]*")


class Address:
    """An endpoint's location, split from the credentials that came with it."""

    def __init__(self, name: str, endpoint: Endpoint) -> None:
        parts = _split_url(name, endpoint)
        key = _read_key(name, endpoint.api_key_env)
        host = parts.netloc.rpartition("@")[2]
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{parts.scheme}://{host}{path}"  # safe to show
        self.query = dict(parse_qsl(parts.query))
        self.authorization = f"Bearer {key}" if key else None
        secrets = [key, *self.query.values()]
        if parts.username or parts.password:
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            token = b64encode(f"{user}:{password}".encode()).decode()
            self.authorization = f"Basic {token}"
            secrets += [user, password, token]
        spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
        self._secrets = sorted(spellings, key=len, reverse=True)

    def redact(self, message: str) -> str:
        """Remove anything like a credential from an error or a log line."""
        for secret in self._secrets:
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


def _spellings(secret: str) -> tuple[str, ...]:
    return secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]


def _split_url(name: str, endpoint: Endpoint) -> SplitResult:
    setting = f"endpoints.{name}.base_url"
    url = (endpoint.base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()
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
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"The key in {variable} holds a line break or a non-ASCII character. Copy it again.")
    return key
