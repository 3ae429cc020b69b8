"""Whether an app does what was asked: a model writes a test for each requirement, and evalray runs them."""

from evalray.recipes.verify.judge import RequirementsMet
from evalray.recipes.verify.requirements import TestedRequirements

__all__ = ["RequirementsMet", "TestedRequirements"]
