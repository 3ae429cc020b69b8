"""`evalray assets`."""

from collections import Counter

from evalray import api
from evalray.cli.output import console, printable

_MEANINGS = {
    "package": "cached from packages",
    "cdn": "cached from CDNs",
    "stand_in": "get a stand-in",
    "not_found": "never existed",
    "unavailable": "cannot be supplied",
}


def command(overrides: list[str]) -> int:
    with console(stderr=True).status("Filling the cache"):
        sources = api.assets(*overrides)
    counts = Counter(sources.values())
    parts = [f"{counts[source]} {meaning}" for source, meaning in _MEANINGS.items() if counts[source]]
    print(f"{len(sources)} addresses: {', '.join(parts) or 'nothing to cache'}.")
    for url in (url for url, source in sources.items() if source == "unavailable"):
        print(f"  cannot be supplied: {printable(url)}")
    return 0
