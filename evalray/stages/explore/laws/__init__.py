"""Logic bugs, found with no model and no tests: laws that hold for any app of a certain shape. See docs/laws.md."""

from evalray.stages.explore.laws.activity import Laws

__all__ = ["Laws"]
