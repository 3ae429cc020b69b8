"""The `evalray` command."""
