"""From a paper to a scored interactive app: I-WebGenBench and PaperVoyager.

From I-WebGenBench come the specification's parts, the five repair rounds, the mutation rule, the build and
interaction rates, and the dimensions with their points. From PaperVoyager come the blocks, the variants at rising
temperatures and the ranking by "yes". The prompts, the 0.5 s window, the temperatures, the causal rule, the criteria,
the weight of working controls and the merge by code are ours. The paper's probe acts on one load, where ours starts
afresh for each control.
"""

from evalray.recipes.papers.build_repair import BuildRepair
from evalray.recipes.papers.judge import PaperJudge
from evalray.recipes.papers.ranking import Ranker
from evalray.recipes.papers.recipe import AppWriter, PaperRecipe
from evalray.recipes.papers.specifier import Specifier
from evalray.recipes.papers.sweep import ControlSweep
from evalray.recipes.papers.voyager import BlockWriter, VoyagerRecipe

__all__ = [
    "AppWriter",
    "BlockWriter",
    "BuildRepair",
    "ControlSweep",
    "PaperJudge",
    "PaperRecipe",
    "Ranker",
    "Specifier",
    "VoyagerRecipe",
]
