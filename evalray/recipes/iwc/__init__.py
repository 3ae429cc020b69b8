"""IWC-Bench: an agent explores, guided by coverage, and a panel judges its evidence."""

from evalray.recipes.iwc.exploration import GuidedExploration
from evalray.recipes.iwc.panel import Panel

__all__ = ["GuidedExploration", "Panel"]
