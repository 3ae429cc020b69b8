"""The Hydra configuration, found as `pkg://evalray.conf`. docs/configuration.md explains each key."""
