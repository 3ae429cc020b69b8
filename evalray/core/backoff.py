"""How long to wait before trying again.

A retry library would leave each loop's rule for giving up to us all the same.
"""

import random


def backoff(retry: int, first: float, longest: float) -> float:
    """Seconds before a retry, counted from 0. They double, and jitter keeps workers from returning together."""
    return min(first * 2.0 ** min(retry, 16), longest) * random.uniform(0.75, 1)
