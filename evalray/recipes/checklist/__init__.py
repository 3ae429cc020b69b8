"""ArtifactsBench: a judge scores a checklist from the evidence."""

from evalray.recipes.checklist.judge import Checklist

__all__ = ["Checklist"]
