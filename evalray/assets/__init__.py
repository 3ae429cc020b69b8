"""Answers a page's requests for outside addresses, with no network but the package registry.

data/ has each host's rules. `not_found` blames the app, so it needs evidence: the release lacks the file, the
registry lacks the package or version, or the host is known to have nothing there. The registry is trusted, so a
mirror that hides a package causes a 404 that the CDN would not give.

Where we differ from the hosts: importing a name that a CommonJS package lacks can give `undefined` in place of an
error, Node's built-in modules are empty but for `buffer` and `events`, and Tailwind's loader adds no vendor prefixes.
"""

from evalray.assets.asset import Asset
from evalray.assets.resolver import Assets, AssetSettings

__all__ = ["Asset", "AssetSettings", "Assets"]
