"""Apps with a back end of their own. docs/back-ends.md states the rules."""
