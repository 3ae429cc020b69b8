"""WebUIProof: an agent carries out tests written in prose."""

from evalray.recipes.webuiproof.judge import ProseAccuracy
from evalray.recipes.webuiproof.tester import ProseTests

__all__ = ["ProseAccuracy", "ProseTests"]
