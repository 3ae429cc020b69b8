"""HTMLCure: improving an answer, round by round.

The bands, the two candidates, the composite's penalties, the limits of 8 rounds and 97 points, and keeping the best
checkpoint are HTMLCure's. `patience` and `min_gain` are a simpler form of the values in its source. Ours are the
scoring rules, the prompts, the choice of operator, the patch format, the refusals, running the checks on each
candidate, the held-out checks and the 10 points of a catastrophe. We measure drops from the parent and never forgive
them. HTMLCure's source measures them from the first answer, ignores small ones and caps their cost.
"""

from evalray.recipes.htmlcure.loop import RepairLoop

__all__ = ["RepairLoop"]
