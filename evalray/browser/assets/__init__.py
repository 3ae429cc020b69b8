"""Answers a page's requests for outside addresses, with no network but the package registry."""

from evalray.browser.assets.asset import Asset
from evalray.browser.assets.resolver import Assets, AssetSettings

__all__ = ["Asset", "AssetSettings", "Assets"]
