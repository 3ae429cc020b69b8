"""WebUIProof: an agent carries out tests written in prose.

The three answers, the 15 steps, the accuracy with its categories and the 1 to 5 grade follow the papers, which use
WebVoyager as the agent. The agent, the prompts, the cited evidence, the follow-ups, the mark of a 3D task, grading
from screenshots in use and saved checks are ours.
"""

from evalray.recipes.webuiproof.judge import ProseAccuracy
from evalray.recipes.webuiproof.tester import ProseTests

__all__ = ["ProseAccuracy", "ProseTests"]
