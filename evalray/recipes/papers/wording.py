"""The instructions that lie beside this file."""

from functools import partial

from evalray.stages.judge.wording import instructions

prompt = partial(instructions, package="evalray.recipes.papers")
