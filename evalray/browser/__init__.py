"""Chromium, driven over its DevTools pipe: the pool, tabs, the virtual clock and the page's assets."""
