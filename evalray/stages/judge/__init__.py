"""From a stored trace to a score."""

from evalray.stages.judge.base import Judge
from evalray.stages.judge.pass_rate import PassRate
from evalray.stages.judge.requirements import Requirements
from evalray.stages.judge.rubric import FiveDimensions

__all__ = ["FiveDimensions", "Judge", "PassRate", "Requirements"]
