"""From a task to an answer, and from an answer to an app."""

from evalray.stages.generate.generator import Generator

__all__ = ["Generator"]
