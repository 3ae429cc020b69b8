"""Each module is a command of `evalray`."""
