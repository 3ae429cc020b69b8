"""Answers a page's requests for outside addresses, with no network but the package registry."""

from evalray.assets.asset import Asset
from evalray.assets.resolver import Assets, AssetSettings

__all__ = ["Asset", "AssetSettings", "Assets"]
