"""The built-in kinds of finding, one to a file. Adding a file is all that it takes to add a kind.

`dead_control.py` defines the `FindingKind` named `DEAD_CONTROL`, and any of the functions that `detectors.py` lists.
"""
