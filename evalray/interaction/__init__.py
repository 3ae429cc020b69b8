"""Acting on a page and reading it, for checks, probes and agents alike.

`actions` defines each gesture once. Its callers differ in how they find the target and how long they wait: a check by
a selector, a probe by a surveyed control (`moves`, `replay`), and an agent by a line of an `Observation` (`acting`).
"""
