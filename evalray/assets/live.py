"""The opt-in: fetches from the listed CDNs themselves, and keeps what came."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from evalray.assets import tables
from evalray.assets.addresses import AssetAddress
from evalray.assets.asset import MAX_BODY_BYTES, Asset, NotFound, Unavailable, content_type_of
from evalray.assets.cache import Cache
from evalray.core.outcomes import HarnessFault

_TIMEOUT_SECONDS = 20
_PLAIN_IN_PATH = "%/@+,:;=&*!$'()[]"
_REDIRECTS = (301, 302, 303, 307, 308)
# esm.sh and Skypack choose their output by the browser's name.
_USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/130.0.0.0 Safari/537.36 evalray"


def is_listed(address: AssetAddress) -> bool:
    return address.host in tables.hosts().cdns


def origin(host: str) -> str:
    return f"https://{host}"


def fetch(cache: Cache, url: str, *, offline: bool) -> Asset:
    """One hop. A redirect goes back to the browser, whose next request is checked like the first."""
    parts, host = urlsplit(url), AssetAddress.parse(url).host
    # Escaped as Chromium does, so that what was prefetched from a page's text is found again.
    request = quote(parts.path or "/", safe=_PLAIN_IN_PATH)
    if parts.query:
        request += "?" + quote(parts.query, safe=_PLAIN_IN_PATH + "?^|")
    public = f"https://{host}{request}"

    def fill(folder: Path) -> None:
        if offline:
            raise HarnessFault(f"{public} is not in the asset cache and the run is offline. Run `evalray assets`.")
        status, headers, body = _download(origin(host) + request)
        record = {
            "url": public,
            "fetched": datetime.now(UTC).isoformat(timespec="seconds"),
            "sha256": hashlib.sha256(body).hexdigest(),
            "content_type": headers.get("content-type", content_type_of(parts.path)),
            "location": _next_hop(public, status, headers),
        }
        (folder / "response.json").write_text(json.dumps(record, indent=2))
        (folder / "body").write_bytes(body)

    entry = cache.entry("cdn", f"GET {public}", fill)
    record = json.loads((entry / "response.json").read_bytes())
    if location := record["location"]:
        return Asset.redirect(location, "cdn", f"{public} redirects to {location}")
    body = (entry / "body").read_bytes()
    return Asset(200, record["content_type"], body, "cdn", f"{public} sha256:{record['sha256']}")


def _next_hop(url: str, status: int, headers: dict[str, str]) -> str | None:
    if status == 200:
        return None
    if status in (404, 410):
        raise NotFound(f"{url} answered {status}")
    if status >= 500 or status in (408, 429):
        raise HarnessFault(f"{url} answered {status}. Try again later.")
    if status not in _REDIRECTS or "location" not in headers:
        raise Unavailable(f"{url} answered {status}")
    location = urljoin(url, headers["location"])
    if not is_listed(AssetAddress.parse(location)):
        raise Unavailable(f"{url} redirects to {location}, which is not on a listed CDN")
    return location


def _download(url: str) -> tuple[int, dict[str, str], bytes]:
    import httpx2  # too slow to import for a setting that is off by default

    body = bytearray()
    try:
        with httpx2.stream("GET", url, headers={"User-Agent": _USER_AGENT}, timeout=_TIMEOUT_SECONDS) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise Unavailable(f"{url} is larger than {MAX_BODY_BYTES:,} bytes")
    except (httpx2.RequestError, OSError) as error:
        raise HarnessFault(f"could not fetch {url}: {error}. Check the network, or unset fetch_from_cdn.") from error
    return response.status_code, dict(response.headers), bytes(body)
