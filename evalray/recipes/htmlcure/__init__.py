"""HTMLCure: improving an answer, round by round."""

from evalray.recipes.htmlcure.loop import RepairLoop

__all__ = ["RepairLoop"]
