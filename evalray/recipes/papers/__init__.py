"""From a paper to a scored interactive app: I-WebGenBench and PaperVoyager. docs/recipes/papers.md has the rules."""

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
