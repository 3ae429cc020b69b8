"""The Hydra configuration, found as `pkg://evalray.conf`. docs/reference/settings.md explains each key."""
