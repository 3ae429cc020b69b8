"""`evalray assets`."""

import asyncio
from collections import Counter

from evalray.cli.output import console, printable
from evalray.pipeline.overrides import load_config
from evalray.pipeline.warming import warm_cache

_MEANINGS = {
    "package": "cached from packages",
    "cdn": "cached from CDNs",
    "stand_in": "get a stand-in",
    "not_found": "never existed",
    "unavailable": "cannot be supplied",
}


def command(overrides: list[str]) -> int:
    config = load_config(overrides)
    with console(stderr=True).status("Filling the cache"):
        sources = asyncio.run(warm_cache(config))
    counts = Counter(sources.values())
    parts = [f"{counts[source]} {meaning}" for source, meaning in _MEANINGS.items() if counts[source]]
    if parts:
        print(f"{len(sources) - counts['installed']} addresses: {', '.join(parts)}.")
    else:
        print("No app names an outside address. Any tools of the recipe's own are cached.")
    for url in (url for url, source in sources.items() if source == "unavailable"):
        print(f"  cannot be supplied: {printable(url)}")
    if counts["installed"]:
        print(f"Projects' dependencies installed: {counts['installed']}.")
    if config.models:
        print("The libraries of answers that are still to be generated cannot be known, and are not cached.")
    return 0
