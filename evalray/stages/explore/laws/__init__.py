"""Logic bugs, found with no model and no tests: laws that hold for any app of a certain shape. See docs/laws.md.

Laws look with scripted events, which need no frame, and replay what they suspect with the mouse and keyboard. They read
the page as a tree, and not as an agent's lines, because a row is known by what it holds.
"""

from evalray.stages.explore.laws.activity import Laws

__all__ = ["Laws"]
