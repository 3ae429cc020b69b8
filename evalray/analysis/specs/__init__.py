"""Findings, and the tests that `verify` wrote, as Playwright tests that need nothing of evalray."""
