"""The origin that every app has in the browser, and those of other addresses."""

from urllib.parse import urlsplit

# Under .localhost a page is a secure context, as it would be when deployed. No socket is ever opened.
ORIGIN = "http://app.localhost"
_USUAL_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """As a browser writes it. Empty for what is no web address."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return ""
    if parts.scheme not in _USUAL_PORTS or not host:
        return ""
    shown = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{shown}" + (f":{port}" if port not in (None, _USUAL_PORTS[parts.scheme]) else "")
