"""IWC-Bench: an agent explores, guided by coverage, and a panel judges its evidence.

The three scores, the debate, the trimmed votes, the retrieval agent, the three idle steps and the limit of 100 follow
the paper, whose code and data are not published. The prompts, drafting, follow-ups, other limits and the mean are
ours; the paper compares z-scores.
"""

from evalray.recipes.iwc.exploration import GuidedExploration
from evalray.recipes.iwc.panel import Panel

__all__ = ["GuidedExploration", "Panel"]
